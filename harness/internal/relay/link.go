// Package relay lets agents on a remote host drive this computer's browser.
//
// Both computers run a harness, and one SSH connection joins them. The [Remote]
// one serves its agents as ever, but sends their tool calls to the [Local] one,
// which sends back for their ports and files. Each side serves the other HTTP.
// The local side trusts nothing that it receives, and serves tool calls alone.
package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/hashicorp/yamux"
	"golang.org/x/net/netutil"

	"porthole/harness/api"
	"porthole/harness/internal/text"
)

const (
	// A link that falls silent counts as cut within the sum of these.
	pingInterval = 5 * time.Second
	pingTimeout  = 15 * time.Second
	// farewellTimeout bounds a last word to a peer that may be gone.
	farewellTimeout = 2 * time.Second

	maxRequests = 1024
	maxHeaders  = 64 << 10
	maxFailure  = 2 << 10
)

var errCut = errors.New("the relay's connection was cut")

// link is one SSH connection.
type link struct {
	session   *yamux.Session
	transport *http.Transport
}

// newLink takes yamux.Client on one side and yamux.Server on the other.
func newLink(conn io.ReadWriteCloser, side func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error)) (*link, error) {
	config := yamux.DefaultConfig()
	config.KeepAliveInterval, config.ConnectionWriteTimeout, config.LogOutput = pingInterval, pingTimeout, io.Discard
	session, err := side(newBatching(conn), config)
	if err != nil {
		return nil, err
	}
	return &link{session: session, transport: &http.Transport{
		DialContext:            func(context.Context, string, string) (net.Conn, error) { return session.Open() },
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHeaders,
		ExpectContinueTimeout:  time.Hour,
	}}, nil
}

// serve answers the peer until the link or ctx ends, and then closes the link.
func (l *link) serve(ctx context.Context, routes http.Handler) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, l.close)
	go func() {
		// Accept does not notice the end while the peer has all requests in use.
		<-l.session.CloseChan()
		cancel()
	}()
	server := &http.Server{
		Handler:           routes,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		MaxHeaderBytes:    maxHeaders,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	_ = server.Serve(netutil.LimitListener(l.session, maxRequests)) // It can only say that the link ended.
}

func (l *link) close() { _ = l.session.Close() }

func (l *link) isCut() bool { return l.session.IsClosed() }

// send makes a request. A failure of the peer's handler comes back as an error.
func (l *link) send(ctx context.Context, method, route string, body io.Reader, header http.Header) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://relay"+route, body)
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header
	}
	// With this, a body that waits for "100 Continue" is left unread after a refusal.
	request.Close = header.Get("Expect") != ""
	response, err := l.transport.RoundTrip(request)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && l.isCut():
		return nil, errCut
	case err != nil:
		return nil, err
	case response.StatusCode <= http.StatusOK:
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	words, _ := io.ReadAll(io.LimitReader(response.Body, maxFailure)) // The status says enough without them.
	return nil, &peerError{status: response.StatusCode, words: text.Clip(string(bytes.TrimSpace(words)), maxFailure)}
}

// ask posts a message as JSON, and returns the reply, of at most limit bytes.
func (l *link) ask(ctx context.Context, route string, message any, limit int64) ([]byte, error) {
	encoded, err := json.Marshal(message)
	if err != nil {
		return nil, err
	}
	reply, err := l.send(ctx, http.MethodPost, route, bytes.NewReader(encoded), nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reply.Close() }()
	return io.ReadAll(io.LimitReader(reply, limit))
}

// tell sends a message whose loss the peer gets over.
func (l *link) tell(route string, message any) {
	ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
	defer cancel()
	_, _ = l.ask(ctx, route, message, 0)
}

// openStream makes a request that the peer answers with api.AcceptStream. The
// context bounds the opening only.
func (l *link) openStream(ctx context.Context, route string) (net.Conn, error) {
	var opened stream
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { opened.Conn = got.Conn }})
	var err error
	opened.incoming, err = l.send(ctx, http.MethodPost, route, nil, http.Header{"Connection": {"Upgrade"}, "Upgrade": {api.StreamProtocol}})
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// stream is a yamux stream after the HTTP exchange that opened it.
type stream struct {
	net.Conn
	incoming io.Reader
}

func (s stream) Read(p []byte) (int, error) { return s.incoming.Read(p) }

// CloseWrite is what Close means to yamux.
func (s stream) CloseWrite() error { return s.Conn.Close() }

func (s stream) Close() error { return errors.Join(s.SetDeadline(time.Now()), s.Conn.Close()) }
