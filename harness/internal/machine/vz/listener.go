package vz

import (
	"net"
	"sync"
)

// listener mends the library's vsock listener, whose Close leaves Accept waiting for ever.
type listener struct {
	net.Listener
	closed chan struct{}
	close  func() error
}

func newListener(inner net.Listener) *listener {
	l := &listener{Listener: inner, closed: make(chan struct{})}
	l.close = sync.OnceValue(func() error {
		close(l.closed)
		return inner.Close()
	})
	return l
}

func (l *listener) Close() error { return l.close() }

// Accept leaves a goroutine behind when Close ends it, since nothing can wake the library's.
func (l *listener) Accept() (net.Conn, error) {
	type result struct {
		conn net.Conn
		err  error
	}
	accepted := make(chan result)
	go func() {
		conn, err := l.Listener.Accept()
		select {
		case accepted <- result{conn, err}:
		case <-l.closed:
			if err == nil {
				_ = conn.Close()
			}
		}
	}()
	select {
	case r := <-accepted:
		return r.conn, r.err
	case <-l.closed:
		return nil, net.ErrClosed
	}
}
