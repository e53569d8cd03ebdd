package guest

import (
	"context"
	"errors"
	"net"
	"strconv"
	"syscall"
)

func (a *agent) listen(s *stream, args listenArgs) error {
	a.listenMu.Lock()
	defer a.listenMu.Unlock()
	if !a.listening[args] {
		listeners, err := a.openListeners(args)
		if err != nil {
			return err
		}
		a.listening[args] = true
		for _, listener := range listeners {
			go a.carryConnections(listener, args)
		}
	}
	return s.reply(nil)
}

func (a *agent) openListeners(args listenArgs) ([]net.Listener, error) {
	if args.Tools {
		listener, err := a.listenTools()
		return []net.Listener{listener}, err
	}
	port := strconv.Itoa(args.Port)
	v4, err := net.Listen("tcp4", "127.0.0.1:"+port)
	if err != nil {
		return nil, err
	}
	v6, err := net.Listen("tcp6", "[::1]:"+port)
	switch {
	case err == nil:
		return []net.Listener{v4, v6}, nil
	case errors.Is(err, syscall.EAFNOSUPPORT), errors.Is(err, syscall.EADDRNOTAVAIL):
		return []net.Listener{v4}, nil // the kernel has no IPv6
	default:
		return nil, errors.Join(err, v4.Close())
	}
}

// carryConnections makes further connections wait while maxConnections are open.
func (a *agent) carryConnections(listener net.Listener, args listenArgs) {
	go func() {
		<-a.session.CloseChan()
		_ = listener.Close()
	}()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		a.connections <- struct{}{}
		go func() {
			a.carry(conn, args)
			<-a.connections
		}()
	}
}

func (a *agent) carry(conn net.Conn, args listenArgs) {
	raw, err := a.session.OpenStream()
	if err != nil || writeMessage(raw, args) != nil {
		_ = conn.Close()
		return
	}
	_ = Splice(context.Background(), conn, &stream{Stream: raw}) // Either side sees a failure for itself.
}

func (a *agent) dial(s *stream, port int) error {
	var first error
	for _, host := range []string{"127.0.0.1", "::1", a.role.IP().String()} {
		conn, err := net.Dial("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err == nil {
			_ = s.reply(nil) // on a broken stream, Splice ends at once
			_ = Splice(context.Background(), conn, s)
			return nil
		}
		if first == nil {
			first = err
		}
	}
	return first
}
