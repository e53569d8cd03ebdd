// Package logs records one tab's requests and console, and words them for an agent.
//
// Handlers run on the connection's reader, so they only cut and store. Masking,
// bodies and source maps wait until somebody reads the log.
package logs

import (
	"net/url"
	"sync"

	protocol "github.com/chromedp/cdproto/cdp"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"porthole/harness/internal/browser/cdp"
)

// What one tab's log holds. Errors and failures have room of their own, so that chatter cannot push them out.
const (
	maxRequests, maxRequestBytes = 3000, 4 << 20
	maxWireHeaders, maxWireBytes = 1000, 1 << 20
	maxMessages, maxMessageBytes = 1000, 1 << 20
	maxProblems, maxProblemBytes = 200, 512 << 10

	maxURLBytes      = 2 << 10
	maxHeaderBytes   = 16 << 10
	maxPostBytes     = 16 << 10
	maxTextBytes     = 2 << 10
	maxWordBytes     = 100
	browserBodyBytes = 16 << 20 // Bodies stay in the browser until they are asked for.
)

// Network is what the log needs to know of the browser's network policy.
type Network interface {
	IsWorkspace(host string) bool
	// Refusal says why the policy refuses an address, or is empty.
	Refusal(host string, port int) string
}

// Mark is a place in the log. Requests, failures and messages share one counter.
type Mark uint64

// Log is the network and console log of one tab, with its frames and workers.
type Log struct {
	network Network
	changed func()
	locator *locator

	mu           sync.Mutex
	last         Mark
	taken        Mark // The newest mark that a reader holds.
	top          document
	inDialog     bool
	requestCount int
	open         map[network.RequestID]*exchange
	openScripts  int
	requests     ring[*exchange]
	failures     ring[*exchange]
	wire         ring[wireHeaders]
	errors       ring[*message]
	messages     ring[*message]
	heldObjects  int
}

// document is the page that the tab shows.
type document struct {
	session *cdp.Session
	frame   protocol.FrameID
	origin  string
	since   Mark
}

// New returns an empty log. It calls changed, on the connection's reader, when
// a request begins, is answered or ends, and when a problem arrives. Of scripts
// that load side by side, only the first to begin and the last to end count.
func New(policy Network, changed func()) *Log {
	l := &Log{
		network:  policy,
		changed:  changed,
		open:     map[network.RequestID]*exchange{},
		requests: ring[*exchange]{maxCount: maxRequests, maxBytes: maxRequestBytes},
		failures: ring[*exchange]{maxCount: maxProblems, maxBytes: maxProblemBytes},
		wire:     ring[wireHeaders]{maxCount: maxWireHeaders, maxBytes: maxWireBytes},
		errors:   ring[*message]{maxCount: maxProblems, maxBytes: maxProblemBytes},
		messages: ring[*message]{maxCount: maxMessages, maxBytes: maxMessageBytes},
	}
	l.requests.onDrop = l.forget
	l.locator = newLocator(l)
	return l
}

// Watch records the session of the tab, or of one of its frames or workers.
// The caller enables the Page and Runtime domains.
func (l *Log) Watch(s *cdp.Session) {
	l.watchRequests(s)
	l.watchConsole(s)
	record(l, s, page.FrameNavigated.Method, l.navigated)
	record(l, s, page.FrameDetached.Method, l.frameDetached)
	record(l, s, page.JavascriptDialogOpening.Method, func(*cdp.Session, struct{}) bool { l.inDialog = true; return false })
	record(l, s, page.JavascriptDialogClosed.Method, func(*cdp.Session, struct{}) bool { l.inDialog = false; return false })
	total, each := new(int64(browserBodyBytes)), new(int64(browserBodyBytes/4))
	cdp.Send(s, network.Enable, network.EnableParams{
		MaxTotalBufferSize: total, MaxResourceBufferSize: each, MaxPostDataSize: new(int64(maxPostBytes)),
	})
	// Outside the renderer, a body outlives its page, and is kept even if the page never reads it.
	cdp.Send(s, network.ConfigureDurableMessages, network.ConfigureDurableMessagesParams{MaxTotalBufferSize: total, MaxResourceBufferSize: each})
	cdp.Send(s, cdplog.Enable, cdp.Empty{})
}

// record handles an event under the lock. E names only the fields that are
// read, which spares decoding the rest. handle reports whether to tell the tab.
func record[E any](l *Log, s *cdp.Session, method string, handle func(*cdp.Session, E) bool) {
	locked := func(event E) bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return handle(s, event)
	}
	cdp.On(s, protocol.Event[E]{Method: method}, func(event E) {
		if locked(event) {
			l.changed()
		}
	})
}

// Mark returns the present place in the log.
func (l *Log) Mark() Mark {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.taken = l.last
	return l.last
}

// Origin returns the origin of the page that the tab shows.
func (l *Log) Origin() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.top.origin
}

func (l *Log) nextMark() Mark {
	l.last++
	return l.last
}

func (l *Log) navigated(s *cdp.Session, event page.EventFrameNavigated) bool {
	frame := event.Frame
	isTop := frame.ParentID == ""
	if isTop {
		l.top = document{session: s, frame: frame.ID, origin: originOf(frame.URL), since: l.last}
		l.locator.forgetScripts()
	}
	return l.abandon(func(x *exchange) bool {
		ofFrame := x.FrameID == string(frame.ID)
		// A newer navigation of the same frame may already be under way.
		return (isTop || ofFrame) && x.LoaderID != string(frame.LoaderID) && (!ofFrame || x.Type != typeDocument || x.Status != 0)
	})
}

func (l *Log) frameDetached(_ *cdp.Session, event page.EventFrameDetached) bool {
	return event.Reason == "remove" && l.abandon(func(x *exchange) bool { return x.FrameID == string(event.FrameID) })
}

func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}
