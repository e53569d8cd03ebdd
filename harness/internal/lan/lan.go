// Package lan is one workspace's private network: a switch between its
// machines, and a gateway that decides what they may reach beyond it.
//
// Both machines are assumed hostile. Every frame is checked, every queue and
// table is bounded, and policy applies to the address that is really dialled.
package lan

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"sync"
)

// FarEnd is where the workspace's dev servers run.
type FarEnd interface {
	// Dial connects to a port on the far end's loopback.
	Dial(ctx context.Context, port int) (net.Conn, error)
	// Addresses returns the far end's own addresses. It does not block.
	Addresses() []netip.Addr
}

// Resolver looks up names, as a *net.Resolver does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Config says what lies around a LAN. Only FarEnd is required; the rest
// defaults to the host's own network.
type Config struct {
	FarEnd FarEnd
	// SettingsCommand starts the command that a refusal tells a person to run.
	SettingsCommand string
	// Reserved reports a port that is never forwarded, such as the pane's.
	Reserved func(port int) bool
	// Dial connects to an address that the policy has passed, or to the proxy.
	Dial     func(ctx context.Context, network, address string) (net.Conn, error)
	Resolver Resolver
	// Proxy returns the proxy for a URL, or nil to connect directly.
	Proxy func(*url.URL) (*url.URL, error)
	// HostAddresses returns the addresses of the harness's host.
	HostAddresses func() []netip.Addr
	Log           *slog.Logger
}

func (c Config) withDefaults() Config {
	if c.SettingsCommand == "" {
		c.SettingsCommand = "porthole settings"
	}
	if c.Reserved == nil {
		c.Reserved = func(int) bool { return false }
	}
	if c.Dial == nil {
		c.Dial = new(net.Dialer).DialContext
	}
	if c.Resolver == nil {
		c.Resolver = net.DefaultResolver
	}
	if c.Proxy == nil {
		c.Proxy = hostProxy()
	}
	if c.HostAddresses == nil {
		c.HostAddresses = HostAddresses()
	}
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	return c
}

// LAN is one workspace's network. It outlives the machines attached to it.
type LAN struct {
	config   Config
	names    *nameTable
	loopback slots

	lifetime context.Context
	end      context.CancelFunc

	mu        sync.RWMutex
	machines  map[Role]*switchPort
	forwarded map[int]bool
	allow     Allow
}

// New returns a LAN with no machine on it. It starts nothing.
func New(config Config) *LAN {
	lifetime, end := context.WithCancel(context.Background())
	return &LAN{
		config:    config.withDefaults(),
		names:     newNameTable(),
		loopback:  make(slots, maxConnections),
		lifetime:  lifetime,
		end:       end,
		machines:  map[Role]*switchPort{},
		forwarded: map[int]bool{},
	}
}

// Attach plugs a machine in, in place of any other with that role. The returned
// function closes its frames, ends its connections and waits for both.
func (l *LAN) Attach(role Role, frames Frames) (detach func()) {
	port := newSwitchPort(l, role, frames)
	l.mu.Lock()
	replaced := l.machines[role]
	l.machines[role] = port
	l.mu.Unlock()
	if replaced != nil {
		replaced.close()
	}
	return func() {
		l.mu.Lock()
		if l.machines[role] == port {
			delete(l.machines, role)
		}
		l.mu.Unlock()
		port.close()
	}
}

func (l *LAN) machine(role Role) *switchPort {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.machines[role]
}

// SetAllow replaces the exceptions to the policy. Open connections stay open.
func (l *LAN) SetAllow(allow Allow) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.allow = allow
}

// Forward lets the browser reach a port of the far end. The caller must have
// the port from the agent, the person or the settings, never from the browser.
func (l *LAN) Forward(port int) error {
	if port < 1 || port > math.MaxUint16 {
		return fmt.Errorf("%d is not a port: give a number from 1 to %d", port, math.MaxUint16)
	}
	if l.config.Reserved(port) {
		return fmt.Errorf("port %d is Porthole's own and is never forwarded", port)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forwarded[port] = true
	return nil
}

// Forwarded reports whether the browser may reach this port of the far end.
func (l *LAN) Forwarded(port int) bool {
	l.mu.RLock()
	forwarded := l.forwarded[port]
	l.mu.RUnlock()
	// Porthole may have come to listen on the port since it was forwarded.
	return forwarded && !l.config.Reserved(port)
}

// Ports returns the forwarded ports in ascending order.
func (l *LAN) Ports() []int {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Sorted(maps.Keys(l.forwarded))
}

// ClearForwards stops forwarding every port.
func (l *LAN) ClearForwards() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.forwarded)
}

// Close detaches every machine and ends every connection.
func (l *LAN) Close() error {
	l.end()
	l.mu.Lock()
	attached := slices.Collect(maps.Values(l.machines))
	clear(l.machines)
	l.mu.Unlock()
	for _, port := range attached {
		port.close()
	}
	return nil
}
