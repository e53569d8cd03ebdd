package page

import (
	"context"
	"slices"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
)

const (
	// hostBatch is how many suspected hosts the helper gives at a time.
	hostBatch = 1000
	// maxListened is how many elements with listeners are looked at in one survey, from the top of the page.
	maxListened = 400
)

// suspects is what a walk met that only DevTools can see into.
type suspects struct {
	call        int
	hosts       int // How many elements were examined for a closed shadow root.
	closedRoots []protocol.BackendNodeID
	listeners   bool // Some elements may take clicks, and have no sign of it.
}

// survey is ask for a method that walks the page. It asks again whenever the helper has learnt more of what it met.
func survey[T any](ctx context.Context, d *document, q question) (value T, err error) {
	const deepestNesting = 12
	listened := false
	for round := 1; ; round++ {
		a, err := d.answer(ctx, q.walking())
		if err != nil {
			return value, err
		}
		var clickables bool
		if a.suspects.listeners && !listened {
			if clickables, err = d.adoptListened(ctx); err != nil {
				return value, err
			}
		}
		roots, err := d.adoptClosedRoots(ctx, a.suspects)
		if err != nil {
			return value, err
		}
		if listened = !roots; !roots && !clickables || round == deepestNesting {
			return valueOf[T](d, a)
		}
	}
}

func (d *document) adoptClosedRoots(ctx context.Context, met suspects) (adopted bool, err error) {
	const mostBatches = 20
	for range mostBatches {
		if len(met.closedRoots) > 0 {
			if _, err := d.handOver(ctx, met.closedRoots, "(...roots)=>roots.forEach(porthole.adoptClosedRoot)"); err != nil {
				return adopted, err
			}
			adopted = true
		}
		d.page.mu.Lock()
		d.handledWalk = met.call
		d.page.mu.Unlock()
		if met.hosts < hostBatch {
			break
		}
		more, err := d.answer(ctx, asking("moreHosts").walking())
		if err != nil {
			return adopted, err
		}
		met = more.suspects
	}
	return adopted, nil
}

// adoptListened hands the helper the elements that have begun to listen for clicks.
func (d *document) adoptListened(ctx context.Context) (adopted bool, err error) {
	d.page.mu.Lock()
	pageWorld := d.frame.pageWorld
	d.page.mu.Unlock()
	if pageWorld == "" {
		return false, nil
	}
	// Listing the listeners of another world, which piercing shadow roots does too, can crash the renderer.
	evaluated, err := wait(ctx, d, cdp.Send(d.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "document", UniqueContextID: pageWorld}))
	root := evaluated.Result
	if err != nil || root == nil || root.ObjectID == "" {
		return false, err
	}
	reply := cdp.Send(d.session, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{ObjectID: root.ObjectID, Depth: new(int64(-1))})
	d.release(root.ObjectID)
	found, err := wait(ctx, d, reply)
	if err != nil {
		return false, err
	}
	d.page.mu.Lock()
	nodes := slices.DeleteFunc(takingClicks(found.Listeners), func(node protocol.BackendNodeID) bool { return d.listened[node] })
	nodes = nodes[:min(len(nodes), maxListened)]
	if len(d.listened) > maxRefs {
		clear(d.listened)
	}
	for _, node := range nodes {
		d.listened[node] = true
	}
	d.page.mu.Unlock()
	if len(nodes) == 0 {
		return false, nil
	}
	result, err := d.handOver(ctx, nodes, "(...nodes)=>porthole.adoptListened(nodes)")
	return err == nil && string(result.Value) == "true", err
}

// takingClicks leaves out a framework's root, which listens for every kind of event on behalf of the rest.
func takingClicks(listeners []*domdebugger.EventListener) (nodes []protocol.BackendNodeID) {
	const mostListeners = 20
	counts, taken := map[protocol.BackendNodeID]int{}, map[protocol.BackendNodeID]bool{}
	for _, l := range listeners {
		counts[l.BackendNodeID]++
		if slices.Contains([]string{"click", "dblclick", "mousedown", "pointerdown"}, l.Type) && !taken[l.BackendNodeID] {
			nodes, taken[l.BackendNodeID] = append(nodes, l.BackendNodeID), true
		}
	}
	return slices.DeleteFunc(nodes, func(node protocol.BackendNodeID) bool { return counts[node] > mostListeners })
}

// handOver calls a function of the helper's world with args, and then with nodes that only DevTools can name.
// Those that have gone meanwhile are left out.
func (d *document) handOver(ctx context.Context, nodes []protocol.BackendNodeID, declaration string, args ...any) (*runtime.RemoteObject, error) {
	group := d.newObjectGroup()
	defer cdp.Send(d.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: group})
	var replies []cdp.Reply[dom.ResolveNodeResult]
	for _, node := range nodes {
		replies = append(replies, cdp.Send(d.session, dom.ResolveNode, dom.ResolveNodeParams{
			BackendNodeID: node, ExecutionContextID: d.contextID, ObjectGroup: group,
		}))
	}
	for _, reply := range replies {
		if resolved, err := wait(ctx, d, reply); err == nil && resolved.Object != nil && resolved.Object.ObjectID != "" {
			args = append(args, resolved.Object.ObjectID)
		}
	}
	return d.run(ctx, d.function(declaration, args...))
}
