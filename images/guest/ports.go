package guest

import (
	"context"
	"fmt"
	"net"
)

const (
	opListen = "listen"
	opDial   = "dial"
)

// listenArgs names a listener. It also opens each stream that the agent makes
// for a connection to that listener.
type listenArgs struct {
	Port  int  `json:"port,omitempty"`
	Tools bool `json:"tools,omitempty"`
}

// Listen opens port on the machine's 127.0.0.1 and ::1 for as long as the
// machine lasts. Each connection is given to handle, on its own goroutine, and
// handle closes it. Connections have CloseWrite. A second Listen on one port
// replaces the handler.
func (c *Client) Listen(ctx context.Context, port int, handle func(net.Conn)) error {
	if err := c.listen(ctx, listenArgs{Port: port}, handle); err != nil {
		return fmt.Errorf("listen on the machine's port %d: %w", port, err)
	}
	return nil
}

// ListenTools is Listen for the endpoint that the shim dials.
func (c *Client) ListenTools(ctx context.Context, handle func(net.Conn)) error {
	return c.listen(ctx, listenArgs{Tools: true}, handle)
}

func (c *Client) listen(ctx context.Context, args listenArgs, handle func(net.Conn)) error {
	c.mu.Lock()
	c.listeners[args] = handle
	c.mu.Unlock()
	return c.call(ctx, opListen, args, nil)
}

// Dial connects to a TCP port of the machine itself, whether the server is
// bound to loopback or to the LAN address. The connection has CloseWrite.
func (c *Client) Dial(ctx context.Context, port int) (net.Conn, error) {
	s, err := c.request(ctx, opDial, port, nil)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// acceptConnections serves the streams that the agent opens, and ends the link
// of one that opens too many.
func (c *Client) acceptConnections() {
	defer func() { _ = c.Close() }()
	// A stream that the guest has reset is gone from the session's count, but
	// its handler may still be at work.
	handlers := make(chan struct{}, maxStreams)
	for {
		raw, err := c.session.AcceptStream()
		if err != nil || c.session.NumStreams() > maxStreams {
			return
		}
		select {
		case handlers <- struct{}{}:
		default:
			return
		}
		go func() {
			c.deliver(&stream{Stream: raw})
			<-handlers
		}()
	}
}

// deliver hands over a connection only if the harness asked for its listener:
// nothing that the guest sends opens a port.
func (c *Client) deliver(s *stream) {
	var to listenArgs
	err := readMessage(s, maxReply, &to)
	c.mu.Lock()
	handle := c.listeners[to]
	c.mu.Unlock()
	if err != nil || handle == nil {
		_ = s.Close()
		return
	}
	handle(s)
}
