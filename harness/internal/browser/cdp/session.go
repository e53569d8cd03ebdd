package cdp

import (
	"context"
	"slices"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// Empty is the parameters or the result of a command that has none.
type Empty = protocol.Empty

// Session is the browser, a tab, a cross-site frame or a worker.
type Session struct {
	conn *Conn
	id   target.SessionID

	// Guarded by conn.mu.
	handlers map[string][]*handler // The slices are never changed in place.
	heardAt  time.Time
}

type handler struct{ handle func(params []byte) }

// Conn is the connection that carries the session.
func (s *Session) Conn() *Conn { return s.conn }

// HeardAt is when the session's last event arrived.
func (s *Session) HeardAt() time.Time {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	return s.heardAt
}

// Detach forgets the session and fails the commands that wait on it.
func (s *Session) Detach() {
	s.conn.mu.Lock()
	delete(s.conn.sessions, s.id)
	s.conn.mu.Unlock()
	s.Abandon(ErrDetached)
}

// Abandon fails the commands that wait on the session, as when its renderer has crashed.
func (s *Session) Abandon(err error) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.conn.abandon(err, func(p *pending) bool { return p.session == s })
}

// Reply is the answer to a command that has been sent.
type Reply[R any] struct{ pending *pending }

// Done is closed when Wait would not block.
func (r Reply[R]) Done() <-chan struct{} { return r.pending.done }

// Wait returns the result, or the cause of ctx's end. Every event that
// Chromium sent before the result has been handled.
func (r Reply[R]) Wait(ctx context.Context) (result R, err error) {
	select {
	case <-ctx.Done():
		return result, context.Cause(ctx)
	case <-r.pending.done:
	}
	if r.pending.err != nil {
		return result, r.pending.err
	}
	err = Decode(r.pending.result, &result)
	return result, err
}

// Send queues a command and never blocks. Commands leave in the order of the calls.
func Send[P, R any](s *Session, command protocol.Command[P, R], params P) Reply[R] {
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		failed := &pending{done: make(chan struct{})}
		failed.finish(nil, err)
		return Reply[R]{failed}
	}
	return Reply[R]{s.conn.send(s, command.Method, encoded)}
}

// Call sends a command and waits for its result.
func Call[P, R any](ctx context.Context, s *Session, command protocol.Command[P, R], params P) (R, error) {
	return Send(s, command, params).Wait(ctx)
}

// Do is Call for a result that nobody reads.
func Do[P, R any](ctx context.Context, s *Session, command protocol.Command[P, R], params P) error {
	_, err := Call(ctx, s, command, params)
	return err
}

// On calls handle for each event, in order, on the connection's reader.
// It may Send, but must not wait. Events that do not decode are dropped.
func On[E any](s *Session, event protocol.Event[E], handle func(E)) (stop func()) {
	h := &handler{func(params []byte) {
		var decoded E
		if Decode(params, &decoded) == nil {
			handle(decoded)
		}
	}}
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.handlers[event.Method] = append(slices.Clip(s.handlers[event.Method]), h)
	return func() {
		s.conn.mu.Lock()
		defer s.conn.mu.Unlock()
		s.handlers[event.Method] = slices.DeleteFunc(slices.Clone(s.handlers[event.Method]),
			func(other *handler) bool { return other == h })
	}
}

// Decode reads JSON from the browser, where half a surrogate pair is no error.
func Decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, chromedp.DefaultUnmarshalOptions)
}
