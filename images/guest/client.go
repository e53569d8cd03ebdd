package guest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// stalledLink is how long the client waits for a guest that takes no bytes.
const stalledLink = 50 * time.Second

// Client is the harness's end of a machine's link. It is safe for concurrent use.
type Client struct {
	link    io.Closer
	session *yamux.Session

	mu        sync.Mutex
	listeners map[listenArgs]func(net.Conn)
}

// NewClient takes over link. It does not wait for the agent; Ping does.
func NewClient(link io.ReadWriteCloser) (*Client, error) {
	session, err := yamux.Client(newWire(link), linkConfig(stalledLink))
	if err != nil {
		return nil, err
	}
	c := &Client{link: link, session: session, listeners: map[listenArgs]func(net.Conn){}}
	go c.acceptConnections()
	return c, nil
}

// Done is closed when the link has ended.
func (c *Client) Done() <-chan struct{} { return c.session.CloseChan() }

// Close ends the link, and with it the agent.
func (c *Client) Close() error {
	// Every blocked stream spins from the moment a yamux session starts to close
	// until its reader has stopped, and hundreds starve that reader for seconds.
	// So the reader stops first, and closes the session itself.
	_ = c.link.Close()
	<-c.Done()
	return c.session.Close()
}

// Ping returns once the agent has answered.
func (c *Client) Ping(ctx context.Context) error { return c.call(ctx, opPing, nil, nil) }

// SetClock sets the machine's clock, unless it shares the host's.
func (c *Client) SetClock(ctx context.Context, now time.Time) error {
	return c.call(ctx, opClock, now, nil)
}

const (
	opPing  = "ping"
	opClock = "clock"
)

// call makes a request that is over with its reply.
func (c *Client) call(ctx context.Context, op string, args, result any) error {
	s, err := c.request(ctx, op, args, result)
	if err != nil {
		return err
	}
	return s.Close()
}

// request opens a stream, asks for op and decodes the reply into result. The
// stream outlives ctx.
func (c *Client) request(ctx context.Context, op string, args, result any) (*stream, error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return nil, err
	}
	s, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	err = s.during(ctx, func() error {
		if err := writeMessage(s, request{Op: op, Args: encoded}); err != nil {
			return fmt.Errorf("the machine takes no request: %w", err)
		}
		return readReply(s, result)
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// open gives yamux's OpenStream, which waits for the guest, a context.
func (c *Client) open(ctx context.Context) (*stream, error) {
	opened, failed := make(chan *stream), make(chan error, 1)
	go func() {
		raw, err := c.session.OpenStream()
		if err != nil {
			failed <- fmt.Errorf("the link to the machine is down: %w", err)
			return
		}
		select {
		case opened <- &stream{Stream: raw}:
		case <-ctx.Done():
			_ = raw.Close()
		}
	}()
	select {
	case s := <-opened:
		return s, nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
