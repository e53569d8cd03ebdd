// Package page reads and acts on the documents of one tab, through a helper in
// an isolated world of each. Its errors are worded for the agent.
package page

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	pagedomain "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

const (
	world   = "porthole"
	binding = "portholeTell"
	// maxFrames is Chromium's own limit for a page.
	maxFrames = 1000
	maxSecret = 200
)

// Host is what a page needs of its tab.
type Host interface {
	Refs() *Refs
	Secrets() *mask.Known
	// BeforeChecks is called when the checks and the first input go in one message, so that BeforeInput comes too late.
	BeforeChecks()
	// BeforeInput is called once the checks have passed, with where the input lands.
	BeforeInput(at Point)
	// Settle waits for the work that the action has started so far.
	Settle(ctx context.Context) error
	// Requested reports whether the page has answered the action's input with a request.
	Requested() bool
}

// Page is the frames of one tab.
type Page struct {
	// Changed fires when a document, a navigation or the DOM changes.
	Changed Signal

	host    Host
	scripts *Scripts
	session *cdp.Session

	mu        sync.Mutex
	main      *frame
	frames    map[protocol.FrameID]*frame
	documents map[int]*document
	lastDoc   int
	elements  map[int]Element // By ref.
	location  Location
	subject   *document // The cross-site one that the call is about.
	clicked   Element   // The last one.
	clickedAs string    // Its selector.
}

// frame's fields are guarded by Page.mu.
type frame struct {
	id       protocol.FrameID
	parentID protocol.FrameID
	doc      *document
	// pageWorld names the context of the page's own scripts.
	pageWorld string

	// While a navigation waits for its server, Chromium holds back commands to the frame's process.
	pendingLoader protocol.LoaderID
	leaving       chan struct{} // Closed while there is a pendingLoader.
}

// New returns the page of a tab. Watch its session, and that of each cross-site frame.
func New(session *cdp.Session, mainFrame protocol.FrameID, scripts *Scripts, host Host) *Page {
	p := &Page{
		host: host, scripts: scripts, session: session,
		frames: map[protocol.FrameID]*frame{}, documents: map[int]*document{}, elements: map[int]Element{},
		location: Location{URL: "about:blank"},
	}
	p.main = p.frame(mainFrame, "")
	return p
}

// HasFrame reports whether the frame is in this page.
func (p *Page) HasFrame(id protocol.FrameID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.frames[id] != nil
}

func on[E any](p *Page, s *cdp.Session, event protocol.Event[E], handle func(E)) {
	cdp.On(s, event, func(e E) {
		defer p.Changed.Fire()
		p.mu.Lock()
		defer p.mu.Unlock()
		handle(e)
	})
}

// Watch follows the frames of a session whose own frame is root, and installs the helper in them.
func (p *Page) Watch(s *cdp.Session, root, parent protocol.FrameID) {
	p.mu.Lock()
	p.frame(root, parent)
	p.mu.Unlock()
	p.watchFrames(s)
	on(p, s, runtime.ExecutionContextCreated, func(e runtime.EventExecutionContextCreated) { p.addDocument(s, e.Context) })
	on(p, s, runtime.ExecutionContextDestroyed, func(e runtime.EventExecutionContextDestroyed) {
		p.dropDocuments(func(d *document) bool { return d.uniqueID == e.ExecutionContextUniqueID })
	})
	cdp.On(s, runtime.ExecutionContextsCleared, func(runtime.EventExecutionContextsCleared) { p.Forget(s) })
	on(p, s, runtime.BindingCalled, func(e runtime.EventBindingCalled) { p.hear(s, e) })

	cdp.Send(s, pagedomain.Enable, pagedomain.EnableParams{})
	cdp.Send(s, runtime.Enable, cdp.Empty{})
	cdp.Send(s, runtime.AddBinding, runtime.AddBindingParams{Name: binding, ExecutionContextName: world})
	cdp.Send(s, pagedomain.AddScriptToEvaluateOnNewDocument, pagedomain.AddScriptToEvaluateOnNewDocumentParams{
		Source: p.scripts.helper, WorldName: world, RunImmediately: new(true),
	})
	go p.catchUp(cdp.Send(s, pagedomain.GetFrameTree, cdp.Empty{}))
}

// hear takes what a helper says between calls. See script/binding.ts.
func (p *Page) hear(s *cdp.Session, e runtime.EventBindingCalled) {
	var news struct {
		Stirs, Field int
		Secret       string
		Entered      bool
	}
	if e.Name != binding || json.Unmarshal([]byte(e.Payload), &news) != nil {
		return
	}
	for _, d := range p.documents {
		if d.session != s || d.contextID != e.ExecutionContextID {
			continue
		}
		if d.heardStirs = max(d.heardStirs, news.Stirs); news.Secret != "" {
			p.host.Secrets().Note(fmt.Sprint(d.uniqueID, " ", news.Field), text.Prefix(news.Secret, maxSecret), news.Entered)
		}
	}
}

// Crashed ends the navigation of a tab whose renderer has gone.
func (p *Page) Crashed() {
	p.mu.Lock()
	p.location.Loading = false
	p.mu.Unlock()
	p.Forget(p.session)
}

// Forget drops the documents of a session that has ended or crashed.
func (p *Page) Forget(s *cdp.Session) {
	defer p.Changed.Fire()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropDocuments(func(d *document) bool { return d.session == s })
}

func (p *Page) watchFrames(s *cdp.Session) {
	on(p, s, pagedomain.FrameAttached, func(e pagedomain.EventFrameAttached) { p.frame(e.FrameID, e.ParentFrameID) })
	on(p, s, pagedomain.FrameDetached, func(e pagedomain.EventFrameDetached) {
		if e.Reason != pagedomain.FrameDetachedReasonSwap && e.FrameID != p.main.id {
			p.dropFrame(e.FrameID)
		}
	})
	on(p, s, pagedomain.FrameRequestedNavigation, func(e pagedomain.EventFrameRequestedNavigation) {
		if e.Disposition == pagedomain.ClientNavigationDispositionCurrentTab {
			p.location.RequestedAt = time.Now()
		}
	})
	on(p, s, pagedomain.FrameStartedNavigating, p.startNavigation)
	on(p, s, pagedomain.FrameNavigated, func(e pagedomain.EventFrameNavigated) { p.commit(e.Frame) })
	on(p, s, pagedomain.NavigatedWithinDocument, func(e pagedomain.EventNavigatedWithinDocument) {
		p.location.RequestedAt = time.Time{}
		if e.FrameID == p.main.id {
			p.location.URL = e.URL
			p.location.Moves++
		}
	})
	if s == p.session {
		on(p, s, pagedomain.LoadEventFired, func(pagedomain.EventLoadEventFired) { p.location.Loading = false })
	}
	on(p, s, pagedomain.FrameStoppedLoading, func(e pagedomain.EventFrameStoppedLoading) {
		p.endNavigation(p.frames[e.FrameID])
		p.location.Loading = p.location.Loading && e.FrameID != p.main.id
	})
	on(p, s, network.LoadingFailed, func(e network.EventLoadingFailed) {
		if e.Type != network.ResourceTypeDocument || e.ErrorText != "net::ERR_ABORTED" {
			return // Any other failure is followed by an error page.
		}
		for _, f := range p.frames {
			if string(f.pendingLoader) == string(e.RequestID) {
				p.endNavigation(f)
			}
		}
	})
}

// frame returns the frame with this id, or nil if the page has too many.
func (p *Page) frame(id, parent protocol.FrameID) *frame {
	f := p.frames[id]
	if f == nil && len(p.frames) <= maxFrames {
		f = &frame{id: id, leaving: make(chan struct{})}
		p.frames[id] = f
	}
	if f != nil && f != p.main && f.parentID == "" && p.frames[parent] != nil && p.depth(p.frames[parent]) >= 0 {
		f.parentID = parent
	}
	return f
}

// depth is -1 for a frame that does not lead up to the main one. Only such a frame gains a parent, so no cycle forms.
func (p *Page) depth(f *frame) int {
	for depth := 0; f != nil; depth++ {
		if f == p.main {
			return depth
		}
		f = p.frames[f.parentID]
	}
	return -1
}

func (p *Page) dropFrame(id protocol.FrameID) {
	delete(p.frames, id)
	p.dropDocuments(func(d *document) bool { return d.frame.id == id })
	p.dropChildren(id)
}

func (p *Page) dropChildren(id protocol.FrameID) {
	for _, child := range p.frames {
		if child.parentID == id && child != p.main {
			p.dropFrame(child.id)
		}
	}
}

func (p *Page) addDocument(s *cdp.Session, created *runtime.ExecutionContextDescription) {
	var aux struct {
		FrameID   protocol.FrameID `json:"frameId"`
		IsDefault bool             `json:"isDefault"`
	}
	if cdp.Decode(created.AuxData, &aux) != nil || created.Name != world && !aux.IsDefault {
		return
	}
	f := p.frame(aux.FrameID, "")
	if f == nil {
		return
	}
	if aux.IsDefault {
		f.pageWorld = created.UniqueID
		return
	}
	p.dropDocuments(func(d *document) bool { return d.frame == f })
	p.lastDoc++
	f.doc = &document{
		page: p, frame: f, session: s, number: p.lastDoc, contextID: created.ID, uniqueID: created.UniqueID,
		gone: make(chan struct{}), refs: map[int]int{}, owners: map[protocol.FrameID]protocol.BackendNodeID{},
		listened: map[protocol.BackendNodeID]bool{},
	}
	p.documents[p.lastDoc] = f.doc
}

func (p *Page) dropDocuments(chosen func(*document) bool) {
	for number, d := range p.documents {
		if !chosen(d) {
			continue
		}
		delete(p.documents, number)
		for _, ref := range d.refs {
			delete(p.elements, ref)
		}
		d.frame.doc = nil
		close(d.gone)
	}
}

// top returns the main frame's document.
func (p *Page) top() (*document, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.main.doc == nil {
		return nil, Navigated
	}
	return p.main.doc, nil
}

// all returns the main document and then those of the frames, oldest first.
func (p *Page) all() ([]*document, error) {
	top, err := p.top()
	if err != nil {
		return nil, err
	}
	return append([]*document{top}, p.documentsWhere(func(d *document) bool { return p.depth(d.frame) > 0 })...), nil
}

func (p *Page) documentsWhere(chosen func(*document) bool) []*document {
	p.mu.Lock()
	defer p.mu.Unlock()
	var found []*document
	for _, d := range p.documents {
		if chosen(d) {
			found = append(found, d)
		}
	}
	slices.SortFunc(found, func(a, b *document) int { return a.number - b.number })
	return found
}
