package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
)

// frameLimit is how long a child frame may take before the rest of the page goes on without it.
const frameLimit = 3 * time.Second

const (
	errRemoved = obstacle("The element was removed from the page.")
	errStuck   = obstacle("A frame of the page does not answer.")
)

// document is one frame's document, and the helper in it.
type document struct {
	page      *Page
	frame     *frame
	session   *cdp.Session
	number    int
	contextID runtime.ExecutionContextID
	uniqueID  string
	gone      chan struct{}

	// Guarded by page.mu.
	refs                       map[int]int // By the helper's id.
	owners                     map[protocol.FrameID]protocol.BackendNodeID
	overdue                    <-chan struct{}                 // A call that outlasted frameLimit.
	listened                   map[protocol.BackendNodeID]bool // The nodes whose listeners the helper has been told of.
	foreseen                   []answer
	calls, handledWalk, groups int
	// The helper counts what may have changed the page. The agent knows of it up to toldStirs.
	heardStirs, toldStirs, toldDraft int
}

func (d *document) parent() *document {
	d.page.mu.Lock()
	defer d.page.mu.Unlock()
	if f := d.page.frames[d.frame.parentID]; f != nil {
		return f.doc
	}
	return nil
}

func (d *document) children() []*document {
	return d.page.documentsWhere(func(child *document) bool { return child.frame.parentID == d.frame.id })
}

func (d *document) isTop() bool { return d.frame == d.page.main }

// leaving is closed while Chromium holds back commands to this document's process.
func (d *document) leaving() <-chan struct{} {
	d.page.mu.Lock()
	defer d.page.mu.Unlock()
	root := d.frame
	for {
		parent := d.page.frames[root.parentID]
		if parent == nil || parent.doc == nil || parent.doc.session != d.session {
			return root.leaving
		}
		root = parent
	}
}

func (d *document) isLeft() bool { return Closed(d.gone) || Closed(d.leaving()) }

// wait is Reply.Wait that gives up when the document goes.
func wait[R any](ctx context.Context, d *document, reply cdp.Reply[R]) (result R, err error) {
	select {
	case <-reply.Done():
	case <-ctx.Done():
	case <-d.gone:
	case <-d.leaving():
	}
	if ctx.Err() == nil && !Closed(reply.Done()) {
		return result, Navigated
	}
	result, err = reply.Wait(ctx)
	// What is asked here fails only for a context or a node that is no more.
	if isRefusal(err) || errors.Is(err, cdp.ErrDetached) && !d.isTop() {
		return result, Navigated
	}
	return result, err
}

// isRefusal reports an error that Chromium itself gave.
func isRefusal(err error) bool {
	_, is := errors.AsType[*cdproto.Error](err)
	return is
}

func argument(value any) *runtime.CallArgument {
	if object, is := value.(runtime.RemoteObjectID); is {
		return &runtime.CallArgument{ObjectID: object}
	}
	encoded, _ := json.Marshal(value) // Only plain data comes here.
	return &runtime.CallArgument{Value: encoded}
}

func (d *document) function(declaration string, args ...any) runtime.CallFunctionOnParams {
	params := runtime.CallFunctionOnParams{FunctionDeclaration: declaration, UniqueContextID: d.uniqueID, AwaitPromise: new(true)}
	for _, arg := range args {
		params.Arguments = append(params.Arguments, argument(arg))
	}
	return params
}

func (d *document) run(ctx context.Context, params runtime.CallFunctionOnParams) (*runtime.RemoteObject, error) {
	return objectOf(wait(ctx, d, cdp.Send(d.session, runtime.CallFunctionOn, params)))
}

func objectOf(reply runtime.CallFunctionOnResult, err error) (*runtime.RemoteObject, error) {
	if err == nil && (reply.ExceptionDetails != nil || reply.Result == nil) {
		return nil, errRemoved
	}
	return reply.Result, err
}

func (d *document) newObjectGroup() string {
	d.page.mu.Lock()
	defer d.page.mu.Unlock()
	d.groups++
	return fmt.Sprintf("porthole-%d-%d", d.number, d.groups)
}

func (d *document) release(object runtime.RemoteObjectID) {
	cdp.Send(d.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
}

// ownerOf returns the element of d that holds a child frame, and makes it known to the helper.
func (d *document) ownerOf(ctx context.Context, child *document) (protocol.BackendNodeID, error) {
	d.page.mu.Lock()
	node, known := d.owners[child.frame.id]
	d.page.mu.Unlock()
	if known {
		return node, nil
	}
	owner, err := wait(ctx, d, cdp.Send(d.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: child.frame.id}))
	if err == nil {
		_, err = d.handOver(ctx, []protocol.BackendNodeID{owner.BackendNodeID}, "(f,e)=>porthole.setOwner(f,e)", child.frame.id)
	}
	if err != nil {
		return 0, err
	}
	d.page.mu.Lock()
	defer d.page.mu.Unlock()
	if len(d.owners) > maxFrames {
		clear(d.owners)
	}
	d.owners[child.frame.id] = owner.BackendNodeID
	return owner.BackendNodeID, nil
}

// isShown is false for the document of a hidden frame, which cannot tell that by itself.
func (d *document) isShown(ctx context.Context) bool {
	if d.isTop() {
		return true
	}
	outer := d.parent()
	if outer == nil {
		return false
	}
	if _, err := outer.ownerOf(ctx, d); err != nil {
		return false
	}
	shown, _ := ask[bool](ctx, outer, "showsFrame", d.frame.id) // A frame that is going shows nothing.
	return shown && outer.isShown(ctx)
}

// inPassing marks the context of a question that the page can go on without.
type inPassing struct{}

// Subject returns the session of the cross-site frame that the call depends on. It is nil if there is none,
// or while that frame navigates, when Chromium holds commands back.
func (p *Page) Subject() *cdp.Session {
	p.mu.Lock()
	d := p.subject
	p.mu.Unlock()
	if d == nil || d.isLeft() {
		return nil
	}
	return d.session
}

// ForgetSubject is called when a call begins.
func (p *Page) ForgetSubject() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.subject = nil
}

// isStuck is called with page.mu held.
func (d *document) isStuck() bool { return d.overdue != nil && !Closed(d.overdue) }

// inEach runs work in the documents at once. A child frame that is stuck or going
// gives its error in place, and only the main document's error is the page's.
func inEach[T any](ctx context.Context, docs []*document, work func(context.Context, *document) (T, error)) ([]T, []error) {
	results, errs := make([]T, len(docs)), make([]error, len(docs))
	var running sync.WaitGroup
	for i, d := range docs {
		if d.isTop() {
			continue
		}
		d.page.mu.Lock()
		stuck := d.isStuck()
		d.page.mu.Unlock()
		if stuck {
			errs[i] = errStuck
			continue
		}
		running.Go(func() {
			defer func() {
				if recover() != nil {
					errs[i] = errStuck
				}
			}()
			limited, cancel := context.WithTimeoutCause(context.WithValue(ctx, inPassing{}, true), frameLimit, errStuck)
			defer cancel()
			results[i], errs[i] = work(limited, d)
		})
	}
	if len(docs) > 0 && docs[0].isTop() {
		results[0], errs[0] = work(ctx, docs[0])
	}
	running.Wait()
	return results, errs
}

// everywhere runs work in the main document and in every frame.
func everywhere[T any](ctx context.Context, p *Page, work func(context.Context, *document) (T, error)) ([]T, error) {
	docs, err := p.all()
	if err != nil {
		return nil, err
	}
	results, errs := inEach(ctx, docs, work)
	return results, errs[0]
}
