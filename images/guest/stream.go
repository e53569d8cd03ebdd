package guest

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

// stream gives a yamux stream, whose Close only ends its writing half, the
// manners of a TCP connection.
type stream struct {
	*yamux.Stream
	closed atomic.Bool
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.Stream.Read(p)
	if s.closed.Load() {
		return 0, net.ErrClosed
	}
	return n, err
}

// CloseWrite tells the peer that no more bytes follow.
func (s *stream) CloseWrite() error { return s.Stream.Close() }

// Close ends pending reads and writes, and never waits for the peer.
func (s *stream) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	go func() { _ = s.CloseWrite() }()
	return s.SetDeadline(time.Unix(1, 0))
}

// during runs an exchange on the stream, and closes the stream if the exchange
// fails or ctx ends first.
func (s *stream) during(ctx context.Context, exchange func() error) error {
	stop := context.AfterFunc(ctx, func() { _ = s.Close() })
	err := exchange()
	if !stop() {
		return context.Cause(ctx)
	}
	if err != nil {
		_ = s.Close()
	}
	return err
}
