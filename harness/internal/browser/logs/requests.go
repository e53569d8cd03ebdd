package logs

import (
	"cmp"
	"strings"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/network"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

const (
	typeDocument  = "Document"
	typeWebSocket = "WebSocket"
	// Aborted is the failure of a request that the page or a navigation called off.
	Aborted = "net::ERR_ABORTED"
	// exchangeBytes is the size of an exchange without its text.
	exchangeBytes = 300
)

// Request is one hop of a request. The hops of a redirect share an ID.
// A WebSocket is done once its handshake is.
type Request struct {
	Began                                                       Mark
	ID, Method, URL, Type, FrameID, LoaderID, MimeType, Failure string
	Status                                                      int
	Done                                                        bool
	Arrived                                                     bool // See CheckArrival.
}

// exchange is a Request with all that browser_network can show of it.
type exchange struct {
	Request
	number                          int
	session                         *cdp.Session
	started, ended                  float64
	size                            int
	requestHeaders, responseHeaders jsonv2.Value
	postData                        string
	hasPostData, cached, redirected bool
	checking                        bool
	// wireIndex counts the earlier hops that reached the network, and so have wire headers.
	wireIndex int
	// settled is closed when a failed exchange ends. It is nil for the others.
	settled chan struct{}
}

type response struct {
	Status        int          `json:"status"`
	Headers       jsonv2.Value `json:"headers"`
	MimeType      string       `json:"mimeType"`
	FromDiskCache bool         `json:"fromDiskCache"`
}

// requestEvent has the fields that the log reads, from all of a request's events.
type requestEvent struct {
	ID        network.RequestID `json:"requestId"`
	LoaderID  string            `json:"loaderId"`
	FrameID   string            `json:"frameId"`
	Type      string            `json:"type"`
	Timestamp float64           `json:"timestamp"`
	URL       string            `json:"url"`
	Headers   jsonv2.Value      `json:"headers"`
	Request   struct {
		URL         string                  `json:"url"`
		Method      string                  `json:"method"`
		Headers     jsonv2.Value            `json:"headers"`
		HasPostData bool                    `json:"hasPostData"`
		PostData    []network.PostDataEntry `json:"postDataEntries"`
	} `json:"request"`
	Response          response                `json:"response"`
	Redirect          *response               `json:"redirectResponse"`
	RedirectOnTheWire bool                    `json:"redirectHasExtraInfo"`
	Size              float64                 `json:"encodedDataLength"`
	ErrorText         string                  `json:"errorText"`
	ErrorMessage      string                  `json:"errorMessage"`
	Canceled          bool                    `json:"canceled"`
	BlockedReason     string                  `json:"blockedReason"`
	Cors              network.CorsErrorStatus `json:"corsErrorStatus"`
}

// Requests returns the requests that began after since, oldest first.
func (l *Log) Requests(since Mark) []Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := l.requests.after(since)
	requests := make([]Request, len(entries))
	for i, e := range entries {
		requests[i] = e.value.Request
	}
	return requests
}

// Refusal says why the address policy refused a failed request, or returns "".
func (l *Log) Refusal(failed Request) string { return l.refusal(&exchange{Request: failed}) }

func (l *Log) watchRequests(s *cdp.Session) {
	record(l, s, network.RequestWillBeSent.Method, l.begin)
	record(l, s, network.WebSocketCreated.Method, func(s *cdp.Session, e requestEvent) bool {
		e.Type, e.Request.Method, e.Request.URL = typeWebSocket, "GET", e.URL
		return l.begin(s, e)
	})
	for method, received := range map[string]bool{
		network.RequestWillBeSentExtraInfo.Method: false,
		network.ResponseReceivedExtraInfo.Method:  true,
	} {
		record(l, s, method, func(_ *cdp.Session, e requestEvent) bool {
			headers := keptHeaders(e.Headers)
			l.wire.add(0, len(e.ID)+len(headers), wireHeaders{e.ID, received, headers})
			return false
		})
	}
	for method, update := range map[string]func(*exchange, requestEvent){
		network.RequestServedFromCache.Method: func(x *exchange, _ requestEvent) { x.cached = true },
		network.ResponseReceived.Method:       func(x *exchange, e requestEvent) { l.answer(x, e.Response) },
		network.LoadingFinished.Method: func(x *exchange, e requestEvent) {
			x.size = int(e.Size)
			l.end(x, e.Timestamp, "")
		},
		network.LoadingFailed.Method: func(x *exchange, e requestEvent) { l.end(x, e.Timestamp, failureOf(e)) },
		network.WebSocketWillSendHandshakeRequest.Method: func(x *exchange, e requestEvent) {
			x.started, x.requestHeaders = e.Timestamp, keptHeaders(e.Request.Headers)
		},
		network.WebSocketHandshakeResponseReceived.Method: func(x *exchange, e requestEvent) {
			l.answer(x, e.Response)
			l.end(x, e.Timestamp, "")
		},
		network.WebSocketFrameError.Method: func(x *exchange, e requestEvent) { l.end(x, e.Timestamp, failureOf(e)) },
		network.WebSocketClosed.Method:     func(x *exchange, e requestEvent) { l.end(x, e.Timestamp, Aborted) },
	} {
		record(l, s, method, func(s *cdp.Session, e requestEvent) bool {
			x := l.open[e.ID]
			if x != nil {
				// The document of a cross-site frame begins in its parent's session and ends in its own.
				x.session = s
				update(x, e)
			}
			return x != nil && l.isNews(x)
		})
	}
}

func (l *Log) begin(s *cdp.Session, e requestEvent) bool {
	if strings.HasPrefix(e.Request.URL, "data:") && e.Type != typeDocument || strings.HasPrefix(e.Request.URL, "chrome") {
		return false
	}
	l.requestCount++
	x := &exchange{
		Request: Request{
			Began: l.nextMark(), ID: string(e.ID), FrameID: e.FrameID, LoaderID: e.LoaderID,
			Method: kept(e.Request.Method, maxWordBytes), URL: kept(e.Request.URL, maxURLBytes), Type: kept(cmp.Or(e.Type, "Other"), maxWordBytes),
		},
		number: l.requestCount, session: s, started: e.Timestamp,
		requestHeaders: keptHeaders(e.Request.Headers), hasPostData: e.Request.HasPostData,
	}
	for _, part := range e.Request.PostData {
		x.postData += string(part.Bytes[:min(len(part.Bytes), maxPostBytes-len(x.postData))])
	}
	if previous := l.open[e.ID]; previous != nil {
		x.wireIndex = previous.wireIndex
		if e.Redirect != nil {
			previous.redirected = true
			l.answer(previous, *e.Redirect)
		}
		if e.RedirectOnTheWire {
			x.wireIndex++
		}
		l.end(previous, e.Timestamp, "")
	}
	l.open[e.ID] = x
	if x.isScript() {
		l.openScripts++
	}
	l.requests.add(x.Began, x.bytes(), x)
	return l.isNews(x)
}

// isNews spares the tab a look at its whole log for each of a thousand modules.
func (l *Log) isNews(x *exchange) bool {
	others := l.openScripts
	if !x.Done {
		others--
	}
	return !x.isScript() || x.failed() || others <= 0
}

// isScript leaves out a worker's script, whose end goes unreported.
func (x *exchange) isScript() bool { return x.Type == "Script" && x.LoaderID != "" }

func (x *exchange) bytes() int {
	return exchangeBytes + len(x.ID) + len(x.FrameID) + len(x.LoaderID) + len(x.URL) + len(x.requestHeaders) + len(x.postData)
}

func (l *Log) answer(x *exchange, r response) {
	x.Status, x.MimeType, x.cached = r.Status, kept(r.MimeType, maxWordBytes), x.cached || r.FromDiskCache
	x.responseHeaders = keptHeaders(r.Headers)
	l.requests.grow(x.Began, len(x.responseHeaders))
	l.noteFailure(x)
}

func (l *Log) end(x *exchange, at float64, failure string) {
	x.Done, x.ended, x.Failure = true, at, failure
	l.noteFailure(x)
	l.forget(x)
}

// forget stops following an exchange.
func (l *Log) forget(x *exchange) {
	if id := network.RequestID(x.ID); l.open[id] == x {
		delete(l.open, id)
		if x.isScript() {
			l.openScripts--
		}
		if x.settled != nil {
			close(x.settled)
		}
	}
}

func (l *Log) noteFailure(x *exchange) {
	if x.settled == nil && x.failed() {
		x.settled = make(chan struct{})
		l.failures.add(l.nextMark(), x.bytes(), x)
	}
}

// failed leaves out what no developer would fix: a missing favicon, and a request that was called off.
func (x *exchange) failed() bool {
	return (x.Status >= 400 || x.Failure != "" && x.Failure != Aborted) && !isFavicon(x.URL)
}

func isFavicon(address string) bool { return strings.HasSuffix(address, "/favicon.ico") }

// abandon ends the requests of a document that is gone. Chromium does not always report their end.
func (l *Log) abandon(gone func(*exchange) bool) (ended bool) {
	for _, x := range l.open {
		if gone(x) {
			l.end(x, x.started, Aborted)
			ended = true
		}
	}
	return ended
}

func failureOf(e requestEvent) string {
	switch {
	case e.Cors.CorsError != "":
		return kept("blocked by CORS: "+string(e.Cors.CorsError), maxWordBytes)
	case e.BlockedReason != "" && e.BlockedReason != "other":
		return kept("blocked: "+e.BlockedReason, maxWordBytes)
	case e.Canceled:
		return Aborted
	}
	failure := strings.TrimPrefix(cmp.Or(e.ErrorText, e.ErrorMessage, "failed"), "Error in connection establishment: ")
	return text.Clip(failure, maxWordBytes)
}

// kept returns the start of s, in memory of its own if it is cut.
func kept(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return text.Prefix(s, limit) + "…"
}
