// Package guest holds the agent that runs inside every machine, the harness's
// client of it, and the link between the two.
//
// The link is one byte stream, multiplexed with yamux. The client takes the
// agent to be hostile, and bounds whatever it sends.
package guest

import (
	"net"
	"net/netip"
)

// Role is what a machine is for. It fixes the machine's addresses.
type Role string

// The roles of the two machines on a workspace's LAN.
const (
	Browser   Role = "browser"
	Workspace Role = "workspace"
)

// Every workspace's LAN has the same addresses. The gateway also serves DNS.
const (
	Subnet      = "192.168.127.0/24"
	GatewayIP   = "192.168.127.1"
	WorkspaceIP = "192.168.127.2"
	BrowserIP   = "192.168.127.3"
)

const (
	// MaxMTU is the largest MTU that a driver gives a machine.
	MaxMTU = 65520
	// MaxFrame is the size of a buffer that holds any Ethernet frame.
	MaxFrame = MaxMTU + 14
)

// Places inside a machine.
const (
	// DataDir holds all that the browser writes. Drivers bound its size.
	DataDir = "/var/lib/porthole"
	// ProfileDir is Chromium's user data directory.
	ProfileDir = DataDir + "/profile"
	// HomeDir is the user's home in the workspace machine.
	HomeDir = "/home/" + UserName
	// MetaDir holds the shim in the workspace machine, read-only.
	MetaDir = "/mnt/bromure-meta"

	downloadDir = DataDir + "/downloads"
	uploadDir   = DataDir + "/uploads"
)

// The user that Chromium and a workspace's commands run as.
const (
	UserName = "agent"
	UserID   = 1000
)

// IP returns the role's address on the LAN.
func (r Role) IP() netip.Addr {
	if r == Workspace {
		return netip.MustParseAddr(WorkspaceIP)
	}
	return netip.MustParseAddr(BrowserIP)
}

// MAC returns the role's Ethernet address.
func (r Role) MAC() net.HardwareAddr { return macOf(r.IP()) }

// GatewayMAC returns the gateway's Ethernet address.
func GatewayMAC() net.HardwareAddr { return macOf(netip.MustParseAddr(GatewayIP)) }

// macOf derives a locally administered address from an IPv4 address.
func macOf(ip netip.Addr) net.HardwareAddr {
	return append(net.HardwareAddr{0x02, 0x50}, ip.AsSlice()...)
}
