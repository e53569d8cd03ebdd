package workspace

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"porthole/harness/internal/farend"
)

// FarEnd returns the workspace machine's far end while one runs, and otherwise
// the workspace's own.
func (w *Workspace) FarEnd() farend.FarEnd {
	own, machine := w.farEnds()
	if machine != nil {
		return machine
	}
	return own
}

func (w *Workspace) farEnds() (own, machine farend.FarEnd) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.farEnd, w.machine
}

// setMachine names the far end of the running workspace machine, or nil for none.
func (w *Workspace) setMachine(machine farend.FarEnd) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.machine = machine
}

// Forward lets the browser reach a port of the workspace as localhost, until
// teardown. The port must come from a person, never from the browser.
func (w *Workspace) Forward(ctx context.Context, port int) error { return w.forward(ctx, port, nil) }

func (w *Workspace) forward(ctx context.Context, port int, namer *Agent) error {
	if none, ok := w.FarEnd().(farend.Refusing); ok {
		return none.Reason
	}
	s, release, err := w.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	if earlier := s.ports[port]; namer == nil && slices.Contains(w.listAgents(), earlier) {
		return nil // a person who opens an agent's page must not change what it is
	}
	return s.forward(ctx, port, namer)
}

func (s *sidecar) forwardSettings(ctx context.Context, ports []int) error {
	if len(ports) == 0 {
		return nil
	}
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	for _, port := range ports {
		if _, forwarded := s.ports[port]; !forwarded {
			if err := s.forward(ctx, port, nil); err != nil {
				return fmt.Errorf("the ports setting: %w", err)
			}
		}
	}
	return nil
}

// The caller holds portsMu, so no connection is dialled before its port has a far end.
func (s *sidecar) forward(ctx context.Context, port int, namer *Agent) error {
	w := s.workspace
	if err := w.LAN.Forward(port); err != nil {
		return err
	}
	if _, listening := s.ports[port]; !listening {
		if err := s.Guest.Listen(ctx, port, func(conn net.Conn) { w.LAN.ServeLoopback(conn, port) }); err != nil {
			return fmt.Errorf("port %d cannot be forwarded: %w", port, err)
		}
		w.log.Info("port forwarded", "port", port)
	}
	s.ports[port] = namer
	return nil
}

// forwards is the far end as the LAN sees it: each port leads to whoever named
// it. An agent in the workspace machine therefore never opens a port of the host.
type forwards struct{ workspace *Workspace }

func (f forwards) Dial(ctx context.Context, port int) (net.Conn, error) {
	namer, forwarded := f.lookUp(port)
	if !forwarded {
		return nil, fmt.Errorf("port %d is not forwarded", port)
	}
	if namer == nil {
		return f.forPerson().Dial(ctx, port)
	}
	if namer.farEnd != nil {
		return namer.farEnd.Dial(ctx, port)
	}
	own, machine := f.workspace.farEnds()
	conn, err := own.Dial(ctx, port)
	if err != nil && machine != nil { // the server may have been started with `porthole run`
		return machine.Dial(ctx, port)
	}
	return conn, err
}

// forPerson returns where a port from the pane or the settings leads. That is
// the workspace machine while one is in use, or its agent would gain the host's port.
func (f forwards) forPerson() farend.FarEnd {
	for _, agent := range f.workspace.listAgents() {
		if remote, ok := agent.farEnd.(interface{ InMachine() bool }); ok && remote.InMachine() {
			return agent.farEnd
		}
	}
	return f.workspace.FarEnd()
}

func (f forwards) lookUp(port int) (namer *Agent, forwarded bool) {
	s, _ := f.workspace.keeper.Current()
	if s == nil {
		return nil, false
	}
	s.portsMu.Lock()
	defer s.portsMu.Unlock()
	namer, forwarded = s.ports[port]
	return namer, forwarded
}

func (f forwards) Addresses() []netip.Addr {
	own, _ := f.workspace.farEnds()
	return own.Addresses()
}
