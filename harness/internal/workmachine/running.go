package workmachine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/sandbox"
	"porthole/images/guest"
	"porthole/vsockmcp"
)

const (
	// bootTimeout leaves room for software emulation on a busy host.
	bootTimeout = 5 * time.Minute
	// maxAgents bounds the MCP sessions of one machine. Further shims keep redialling.
	maxAgents = 32
)

// running is one life of the machine.
type running struct {
	*machine.Instance
	programs  int
	endAgents context.CancelFunc
	leaveLAN  func()
}

func (s *Shared) start(ctx context.Context) (*running, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, bootTimeout,
		fmt.Errorf("the workspace machine did not start within %s: run `porthole doctor`", bootTimeout))
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	began := time.Now()
	shares, err := s.config.prepareShares()
	if err != nil {
		return nil, err
	}
	instance, err := machine.Boot(ctx, s.config.Driver, machine.Spec{Role: machine.Workspace, Shares: shares})
	if err != nil {
		return nil, err
	}
	agents, endAgents := context.WithCancel(s.life)
	r := &running{Instance: instance, endAgents: endAgents, leaveLAN: s.config.Join(instance.Frames(), s)}
	if err := r.listenForShims(ctx, agents, s.agentServer(agents)); err != nil {
		return nil, errors.Join(fmt.Errorf("open the browser's tools to the workspace machine: %w", err), r.stop())
	}
	s.config.Log.Info("workspace machine started", "took", time.Since(began))
	return r, nil
}

// agentServer binds each connection to the workspace of the machine that it
// came from. Nothing that an agent sends has a say in that.
func (s *Shared) agentServer(ctx context.Context) func(net.Conn) {
	seats := make(chan struct{}, maxAgents)
	return func(conn net.Conn) {
		defer conn.Close()
		select {
		case seats <- struct{}{}:
			defer func() { <-seats }()
			err := s.config.ServeMCP(ctx, conn, s)
			s.config.Log.Info("an agent of the workspace machine left", "error", err)
		default:
		}
	}
}

// shimEndpoint is where the shim finds the harness under a driver.
func shimEndpoint(driver machine.Driver) vsockmcp.Endpoint {
	if driver.Name() == sandbox.Name {
		return vsockmcp.Endpoint{Path: guest.SandboxToolsSocket}
	}
	return vsockmcp.Endpoint{VsockPort: guest.ToolsPort}
}

// vsockHost is a VM whose vsock connections reach the harness directly. In the
// others the guest agent accepts them, and carries them over the link.
type vsockHost interface {
	ListenVsock(port uint32) (net.Listener, error)
}

func (r *running) listenForShims(ctx, until context.Context, serve func(net.Conn)) error {
	host, direct := r.Machine.(vsockHost)
	if !direct {
		return r.Guest.ListenTools(ctx, serve)
	}
	listener, err := host.ListenVsock(guest.ToolsPort)
	if err != nil {
		return err
	}
	context.AfterFunc(until, func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return nil
}

func (r *running) ended() bool {
	select {
	case <-r.Guest.Done():
		return true
	default:
		return false
	}
}

func (r *running) stop() error {
	r.endAgents()
	err := r.Close()
	r.leaveLAN()
	return err
}
