// Package cdp speaks the DevTools protocol over chromedp's pipe transport.
//
// It routes messages itself, because actions need what chromedp's own router
// does not give: commands sent back to back, events and replies seen in the
// order that Chromium sent them, and no queue that a hostile browser can grow.
package cdp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// maxUnanswered bounds the commands that wait for a browser that has stopped answering.
const maxUnanswered = 8192

// Reasons that a command gets no answer.
var (
	ErrClosed   = errors.New("the browser has ended")
	ErrDetached = errors.New("the tab or frame has closed")
	ErrBacklog  = errors.New("the browser has stopped answering")
)

// Conn is a connection to one Chromium.
type Conn struct {
	pipe     io.Closer
	outgoing chan *cdproto.Message
	done     chan struct{}
	root     *Session

	mu       sync.Mutex
	err      error
	lastID   int64
	waiting  map[int64]*pending
	sessions map[target.SessionID]*Session
}

type pending struct {
	session *Session
	done    chan struct{}
	result  []byte
	err     error
}

func (p *pending) finish(result []byte, err error) {
	p.result, p.err = result, err
	close(p.done)
}

// Open starts serving pipe, which carries Chromium's NUL-delimited messages.
func Open(pipe io.ReadWriteCloser) *Conn {
	c := &Conn{
		pipe:     pipe,
		outgoing: make(chan *cdproto.Message, maxUnanswered),
		done:     make(chan struct{}),
		waiting:  map[int64]*pending{},
		sessions: map[target.SessionID]*Session{},
	}
	c.root = c.Session("")
	batch := bufio.NewWriterSize(pipe, 32<<10)
	transport := chromedp.NewPipeConn(io.NopCloser(newBoundedReader(pipe)), struct {
		io.Writer
		io.Closer
	}{batch, pipe})
	go func() { c.fail(c.read(transport)) }()
	go func() { c.fail(c.write(transport, batch)) }()
	return c
}

// Root is the session of the browser itself.
func (c *Conn) Root() *Session { return c.root }

// Session returns the session with this id, and routes its events from now on.
func (c *Conn) Session(id target.SessionID) *Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sessions[id] == nil {
		c.sessions[id] = &Session{conn: c, id: id, handlers: map[string][]*handler{}}
	}
	return c.sessions[id]
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Close ends the connection and every command that waits on it.
func (c *Conn) Close() error {
	c.fail(io.EOF)
	return nil
}

func (c *Conn) fail(cause error) {
	c.mu.Lock()
	if c.err != nil {
		c.mu.Unlock()
		return
	}
	c.err = ErrClosed
	if !errors.Is(cause, io.EOF) {
		c.err = fmt.Errorf("%w: %s", ErrClosed, cause.Error())
	}
	close(c.done)
	c.abandon(c.err, func(*pending) bool { return true })
	c.mu.Unlock()
	_ = c.pipe.Close() // The cause above is the error that matters.
}

func (c *Conn) abandon(err error, chosen func(*pending) bool) {
	for id, p := range c.waiting {
		if chosen(p) {
			delete(c.waiting, id)
			p.finish(nil, err)
		}
	}
}

// send never blocks, so that event handlers can use it.
func (c *Conn) send(s *Session, method string, params []byte) *pending {
	p := &pending{session: s, done: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.err != nil:
		p.finish(nil, c.err)
	case c.sessions[s.id] != s:
		p.finish(nil, ErrDetached)
	case len(c.waiting) >= maxUnanswered || len(c.outgoing) == cap(c.outgoing):
		p.finish(nil, ErrBacklog)
	default:
		c.lastID++
		c.waiting[c.lastID] = p
		c.outgoing <- &cdproto.Message{ID: c.lastID, SessionID: s.id, Method: cdproto.MethodType(method), Params: params}
	}
	return p
}

func (c *Conn) write(transport chromedp.Transport, batch *bufio.Writer) error {
	for {
		select {
		case <-c.done:
			return io.EOF
		case message := <-c.outgoing:
			err := transport.Write(context.Background(), message)
			if err == nil && len(c.outgoing) == 0 {
				err = batch.Flush()
			}
			if err != nil {
				return err
			}
		}
	}
}

func (c *Conn) read(transport chromedp.Transport) (err error) {
	// A message that breaks a handler ends this browser, not the harness.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it sent a malformed message: %v", cause)
		}
	}()
	for {
		var message cdproto.Message
		if err := transport.Read(context.Background(), &message); err != nil {
			return err
		}
		if message.Method == "" {
			c.answer(&message)
			continue
		}
		for _, h := range c.handlersOf(&message) {
			h.handle(message.Params)
		}
	}
}

func (c *Conn) handlersOf(event *cdproto.Message) []*handler {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.sessions[event.SessionID]; s != nil {
		s.heardAt = time.Now()
		return s.handlers[string(event.Method)]
	}
	return nil
}

func (c *Conn) answer(reply *cdproto.Message) {
	c.mu.Lock()
	p := c.waiting[reply.ID]
	delete(c.waiting, reply.ID)
	c.mu.Unlock()
	switch {
	case p == nil:
	case reply.Error != nil:
		p.finish(nil, reply.Error)
	default:
		p.finish(reply.Result, nil)
	}
}
