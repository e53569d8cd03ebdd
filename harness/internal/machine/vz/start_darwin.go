//go:build cgo

package vz

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"syscall"

	apple "github.com/Code-Hex/vz/v3"

	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/vm"
	"porthole/images/guest"
)

type virtualMachine struct {
	*vm.VM
	// mu keeps the machine's state from changing between a question and the order that depends on it.
	mu        sync.Mutex
	apple     *apple.VirtualMachine
	listeners []net.Listener
}

// Check says why this Mac cannot run the driver, apart from a missing image.
func (Driver) Check() error {
	if supported, err := syscall.SysctlUint32("kern.hv_support"); err != nil || supported == 0 {
		return errors.New("this Mac offers no virtualization, as is usual inside a VM. Run Porthole on the Mac itself")
	}
	return nil
}

// Start implements machine.Driver. The framework ends a VM with the process that started it.
func (d Driver) Start(ctx context.Context, spec machine.Spec) (machine.Machine, error) {
	if err := d.Check(); err != nil {
		return nil, err
	}
	m := &virtualMachine{}
	if _, err := d.Boot(ctx, spec, m.launch); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *virtualMachine) launch(ctx context.Context, v *vm.VM) (io.ReadWriteCloser, error) {
	m.VM = v
	console, consoleEnd, err := v.SocketPair()
	if err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(&v.Console, console) }()

	config, err := describe(v.Plan, hostLimits()).configure(v.Card, consoleEnd, consoleEnd)
	if err != nil {
		return nil, fmt.Errorf("%w. Porthole needs macOS 13 or later, and the signature that `make build` gives it", err)
	}
	if m.apple, err = apple.NewVirtualMachine(config); err != nil {
		return nil, err
	}
	if err := m.apple.Start(); err != nil {
		return nil, err
	}
	v.OnClose(m.stop)
	go m.watch()
	return m.acceptLink(ctx)
}

func (m *virtualMachine) watch() {
	for {
		select {
		case state := <-m.apple.StateChangedNotify():
			if state == apple.VirtualMachineStateStopped || state == apple.VirtualMachineStateError {
				m.Stopped()
			}
		case <-m.Done():
			return
		}
	}
}

// acceptLink lets the guest dial, because the framework's Connect has no timeout.
func (m *virtualMachine) acceptLink(ctx context.Context) (net.Conn, error) {
	listener, err := m.ListenVsock(guest.LinkPort)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-m.Done():
		}
		_ = listener.Close()
	}()
	link, err := listener.Accept()
	if err != nil {
		return nil, fmt.Errorf("its agent did not connect: %w", errors.Join(err, context.Cause(ctx)))
	}
	return link, nil
}

// ListenVsock accepts the connections that this machine, and no other, makes to a port of the host.
func (m *virtualMachine) ListenVsock(port uint32) (net.Listener, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	inner, err := m.apple.SocketDevices()[0].Listen(port)
	if err != nil {
		return nil, err
	}
	listener := newListener(inner)
	m.listeners = append(m.listeners, listener)
	return listener, nil
}

func (m *virtualMachine) Pause(context.Context) error {
	return m.reach(apple.VirtualMachineStatePaused, m.apple.Pause)
}

func (m *virtualMachine) Resume(context.Context) error {
	return m.reach(apple.VirtualMachineStateRunning, m.apple.Resume)
}

// reach makes an order repeatable: the framework refuses one for the state that it is in.
func (m *virtualMachine) reach(state apple.VirtualMachineState, order func() error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.apple.State() == state {
		return nil
	}
	return order()
}

func (m *virtualMachine) stop() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, listener := range m.listeners {
		_ = listener.Close()
	}
	if !m.apple.CanStop() {
		return nil
	}
	return m.apple.Stop()
}
