package lan

import "net/netip"

// HostAddresses returns a function that lists this host's addresses, cheaply.
func HostAddresses() func() []netip.Addr { return new(hostAddresses).current }
