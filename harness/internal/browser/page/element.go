package page

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
)

// Element is an element of one document.
type Element struct {
	doc *document
	id  int
	at  *Point // Set when it was chosen by position.
}

func (e Element) isShown(ctx context.Context) bool {
	shown, _ := ask[bool](ctx, e.doc, "isShown", e.id) // One that has gone is not shown.
	return shown && e.doc.isShown(ctx)
}

// object returns a handle that the caller releases.
func (e Element) object(ctx context.Context) (runtime.RemoteObjectID, error) {
	object, err := e.doc.run(ctx, e.doc.function("()=>porthole.elementOf("+strconv.Itoa(e.id)+")"))
	if err != nil {
		return "", err
	}
	return object.ObjectID, nil
}

// Call runs a function in the helper's world with the element as this, and decodes its result.
func (e Element) Call(ctx context.Context, declaration string, result any, args ...any) error {
	params := e.doc.function("(...a)=>("+declaration+").apply(porthole.elementOf("+strconv.Itoa(e.id)+"),a)", args...)
	params.ReturnByValue = new(true)
	object, err := e.doc.run(ctx, params)
	if err != nil || result == nil || len(object.Value) == 0 {
		return err
	}
	return json.Unmarshal(object.Value, result)
}

// Handle gives the element to DevTools commands on its own session. Call release afterwards.
func (e Element) Handle(ctx context.Context) (s *cdp.Session, object runtime.RemoteObjectID, release func(), err error) {
	object, err = e.object(ctx)
	return e.doc.session, object, func() { e.doc.release(object) }, err
}

// Root returns the root element of the element's own document.
func (e Element) Root(ctx context.Context) (Element, error) {
	id, err := ask[int](ctx, e.doc, "root")
	return Element{doc: e.doc, id: id}, err
}

// Identity names an element for the picker.
type Identity struct {
	CSS, Ref, Tag, Text string
	InFrame             bool
}

// Identify returns a CSS selector that is unique in the element's document, its ref, its tag and its text.
func (e Element) Identify(ctx context.Context) (Identity, error) {
	identity, err := survey[Identity](ctx, e.doc, asking("identify", e.id))
	identity.Ref, identity.InFrame = e.doc.page.withRefs(identity.Ref), !e.doc.isTop()
	return identity, err
}

// Describe returns the element's role or tag, its name and its ref.
func (e Element) Describe(ctx context.Context) (string, error) {
	one, err := ask[found](ctx, e.doc, "check", e.id)
	return e.doc.page.withRefs(one.Line), err
}

// Name is Describe without the ref.
func (e Element) Name(ctx context.Context) (string, error) {
	one, err := ask[found](ctx, e.doc, "check", e.id)
	return strings.TrimSpace(markerPattern.ReplaceAllString(one.Line, "")), err
}

// Inspect words the element's box beside its siblings', what hides or cuts it, and its contrast.
func (e Element) Inspect(ctx context.Context) (string, error) {
	report, err := ask[string](ctx, e.doc, "inspect", e.id)
	return e.doc.page.withRefs(report), err
}
