package lan

import (
	"net/netip"

	"gvisor.dev/gvisor/pkg/tcpip"

	"porthole/images/guest"
)

// Role is what a machine is for. It fixes the machine's addresses.
type Role = guest.Role

// The two machines of a LAN.
const (
	Browser   = guest.Browser
	Workspace = guest.Workspace
)

// station is a pair of addresses on the LAN.
type station struct {
	ip  netip.Addr
	mac tcpip.LinkAddress
}

func stationOf(role Role) station { return station{role.IP(), tcpip.LinkAddress(role.MAC())} }

func gatewayStation() station {
	return station{netip.MustParseAddr(guest.GatewayIP), tcpip.LinkAddress(guest.GatewayMAC())}
}

func peerOf(role Role) Role {
	if role == Browser {
		return Workspace
	}
	return Browser
}

func subnet() netip.Prefix { return netip.MustParsePrefix(guest.Subnet) }
