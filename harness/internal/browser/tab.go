package browser

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	pagedomain "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/logs"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

const (
	// personWindow is how long after the person's input a dialog or a popup counts as theirs.
	personWindow = 3 * time.Second
	popupWindow  = time.Second
)

var (
	errCrashed = errors.New("The tab has crashed. browser_reload or browser_navigate revives it.")
	errClosed  = errors.New("The tab has closed.")
)

// Tab is one tab or popup.
type Tab struct {
	browser   *Browser
	id        int
	target    target.ID
	sessionID target.SessionID
	session   *cdp.Session
	openerID  int // 0 unless it is a popup.
	opened    time.Time
	// openedAtURL marks a popup that was given somewhere to go.
	openedAtURL bool
	page        *page.Page
	log         *logs.Log
	turns       Queue
	emulator    emulator
	closed      chan struct{}
	// front is the tab that its window draws. A popup shares its opener's.
	front *atomic.Pointer[Tab]
	// children is used on the connection's reader alone.
	children map[target.SessionID]childSession

	mu         sync.Mutex
	title      string
	holder     *Agent // The agent whose current tab this is.
	visits     int
	crashed    bool
	halted     bool // Its scripts were stopped, so only a new document works again.
	pointedAt  bool // An agent has left the pointer on the page.
	reviving   bool // It is crashed, and a navigation has been started.
	notes      []string
	lastNote   int
	interrupts map[*context.CancelCauseFunc]struct{}
	ping       ping
	work       *work // The action or navigation that is running.
	polls      polls
	workers    []workerPing
	tracesLeft int
	dialog     *Dialog
	unchecked  *page.Written // A value whose read-back the dialog cut off.
	chooser    *page.Chooser
	personAt   time.Time
	popupURLs  []string
	popupAt    time.Time
	socketAt   time.Time // When a WebSocket last sent, unless it has received since.
	response   response
	viewport   Viewport
	pinned     bool
}

func newTab(b *Browser, id target.ID, session target.SessionID, opener *Tab) *Tab {
	t := &Tab{
		browser: b, target: id, sessionID: session, session: b.conn.Session(session), opened: time.Now(),
		closed: make(chan struct{}), front: new(atomic.Pointer[Tab]),
		children: map[target.SessionID]childSession{}, interrupts: map[*context.CancelCauseFunc]struct{}{},
	}
	if opener != nil {
		t.openerID, t.front = opener.id, opener.front
		t.front.Store(nil) // Whether the popup came to the front is not known.
	} else {
		t.front.Store(t)
	}
	t.page = page.New(t.session, protocol.FrameID(id), b.scripts, pageHost{t})
	t.log = logs.New(policy{b}, t.page.Changed.Fire)
	// Before the page's own handler, which wakes a navigation that would find the tab still crashed.
	cdp.On(t.session, pagedomain.FrameNavigated, func(e pagedomain.EventFrameNavigated) {
		if e.Frame.ParentID == "" {
			t.locked(func() { t.crashed, t.reviving, t.halted, t.ping = false, false, false, ping{} })
		}
	})
	t.watchSession(t.session, protocol.FrameID(id), "")
	t.watchDialogs()
	t.watchResponses()
	b.watchCertificates(t.session, t.note)
	t.watchLoading()
	cdp.Send(t.session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	return t
}

func (t *Tab) watchLoading() {
	cdp.On(t.session, pagedomain.FrameStartedNavigating, func(pagedomain.EventFrameStartedNavigating) { t.browser.notify() })
	cdp.On(t.session, pagedomain.FrameStoppedLoading, func(pagedomain.EventFrameStoppedLoading) { t.browser.notify() })
	cdp.On(t.session, pagedomain.NavigatedWithinDocument, func(pagedomain.EventNavigatedWithinDocument) { t.browser.notify() })
	cdp.On(t.session, pagedomain.FrameNavigated, func(e pagedomain.EventFrameNavigated) {
		if e.Frame.ParentID == "" {
			t.update(func() { t.chooser, t.polls = nil, polls{} })
		}
	})
	socket := func(at time.Time) {
		t.mu.Lock()
		t.socketAt = at
		t.mu.Unlock()
	}
	cdp.On(t.session, network.WebSocketFrameSent, func(network.EventWebSocketFrameSent) { socket(time.Now()) })
	cdp.On(t.session, network.WebSocketFrameReceived, func(network.EventWebSocketFrameReceived) {
		socket(time.Time{})
		t.page.Changed.Fire()
	})
}

// warm waits until the tab answers, which also compiles the helper in its renderer.
func (t *Tab) warm(ctx context.Context) error {
	if _, err := t.sendPing().reply.Wait(ctx); err != nil {
		return err
	}
	_, err := t.page.Read(ctx, page.Snapshot, "", 0, 100)
	return err
}

// update makes a change under the lock, and tells whoever waits or watches.
func (t *Tab) update(change func()) {
	t.locked(change)
	t.page.Changed.Fire()
	t.browser.notify()
}

func (t *Tab) locked(use func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	use()
}

// Info is what a tab bar shows of a tab.
type Info struct {
	ID               int
	Title, URL       string
	Loading, Crashed bool
	Viewport         Viewport
}

// Info never waits for the page.
func (t *Tab) Info() Info {
	at := t.page.Location()
	t.mu.Lock()
	defer t.mu.Unlock()
	return Info{ID: t.id, Title: t.title, URL: at.URL, Loading: at.Loading || at.PendingURL != "", Crashed: t.crashed, Viewport: t.viewport}
}

// ID is the tab's number, which is never reused in its browser.
func (t *Tab) ID() int { return t.id }

// Target is the tab's id in DevTools.
func (t *Tab) Target() target.ID { return t.target }

// Session is the tab's DevTools session.
func (t *Tab) Session() *cdp.Session { return t.session }

// Page is the tab's documents.
func (t *Tab) Page() *page.Page { return t.page }

// Log is the tab's requests and console.
func (t *Tab) Log() *logs.Log { return t.log }

// Closed is closed when the tab is.
func (t *Tab) Closed() <-chan struct{} { return t.closed }

func (t *Tab) isClosed() bool { return page.Closed(t.closed) }

// Close closes the tab without asking the page. The last tab is replaced by a blank one.
func (t *Tab) Close(ctx context.Context) error {
	if len(t.browser.Tabs()) == 1 {
		if _, err := t.browser.NewTab(ctx); err != nil {
			return err
		}
	}
	if err := cdp.Do(ctx, t.browser.Session(), target.CloseTarget, target.CloseTargetParams{TargetID: t.target}); err != nil && !t.isClosed() {
		return err
	}
	select {
	case <-t.closed:
		return nil
	case <-t.browser.Done():
		return cdp.ErrClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *Tab) end() {
	close(t.closed)
	t.interrupt(errClosed)
	t.detach(t.session)
}

func (t *Tab) crash() {
	var again bool
	t.update(func() { again, t.crashed, t.reviving, t.dialog = t.reviving, true, false, nil })
	if again {
		// No renderer can start, as when Chromium has lost its zygote. Only a new browser helps.
		_ = t.browser.Close()
		return
	}
	t.interrupt(errCrashed)
	t.session.Abandon(errCrashed)
	t.page.Crashed()
}

// raise brings the tab to the front of a window that it shares. Behind, it would get no frames.
func (t *Tab) raise() {
	if t.front.Swap(t) != t {
		cdp.Send(t.session, pagedomain.BringToFront, cdp.Empty{})
	}
}

// PersonActs is called before the person's input, so that the alert or popup that it causes is theirs.
func (t *Tab) PersonActs() { t.locked(func() { t.personAt = time.Now() }) }

func (t *Tab) personIsActing() (acting bool) {
	t.locked(func() { acting = time.Since(t.personAt) < personWindow })
	return acting
}

func (t *Tab) expectPopup(url string) {
	t.locked(func() {
		if time.Since(t.popupAt) > popupWindow || len(t.popupURLs) > maxTabs {
			t.popupURLs = nil
		}
		if !slices.Contains(t.popupURLs, url) {
			t.popupURLs = append(t.popupURLs, text.Prefix(url, 2000))
		}
		t.popupAt = time.Now()
	})
}

// isArriving reports a popup whose first page has not come. It may yet turn out to be a download.
func (t *Tab) isArriving() bool { return t.openedAtURL && t.page.Location().URL == blank }

func (t *Tab) awaitsPopup() (awaits bool) {
	t.locked(func() { awaits = len(t.popupURLs) > 0 && time.Since(t.popupAt) < popupWindow })
	return awaits
}
