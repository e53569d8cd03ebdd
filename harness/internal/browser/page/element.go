package page

import (
	"context"
	"encoding/json"
	"strconv"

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
