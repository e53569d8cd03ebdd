package lan

import (
	"net"
	"net/netip"
	"sync"
	"time"
)

// HostAddresses returns a function that lists this host's addresses, cheaply.
func HostAddresses() func() []netip.Addr { return new(hostAddresses).current }

// hostAddresses lists the host's addresses, which change as it moves between networks.
type hostAddresses struct {
	mu        sync.Mutex
	listed    time.Time
	addresses []netip.Addr
}

func (h *hostAddresses) current() []netip.Addr {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.listed) < time.Second {
		return h.addresses
	}
	networks, err := net.InterfaceAddrs()
	if err != nil {
		return h.addresses
	}
	h.listed, h.addresses = time.Now(), nil
	for _, network := range networks {
		if prefix, err := netip.ParsePrefix(network.String()); err == nil {
			h.addresses = append(h.addresses, plainAddress(prefix.Addr()))
		}
	}
	return h.addresses
}
