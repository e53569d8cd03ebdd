package guest

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"

	"github.com/vishvananda/netlink"
)

// joinLAN brings up loopback and the named interface, with the role's
// addresses and a route through the gateway.
func joinLAN(name string, role Role) error {
	loopback, err1 := netlink.LinkByName("lo")
	card, err2 := netlink.LinkByName(name)
	if err := errors.Join(err1, err2); err != nil {
		return fmt.Errorf("find the network interfaces: %w", err)
	}
	mask := net.CIDRMask(netip.MustParsePrefix(Subnet).Bits(), 32)
	gateway := net.ParseIP(GatewayIP)
	err := errors.Join(
		netlink.LinkSetUp(loopback),
		netlink.LinkSetHardwareAddr(card, role.MAC()),
		netlink.AddrAdd(card, &netlink.Addr{IPNet: &net.IPNet{IP: role.IP().AsSlice(), Mask: mask}}),
		setUpWithoutIPv6(card),
		netlink.RouteAdd(&netlink.Route{LinkIndex: card.Attrs().Index, Gw: gateway}),
		// A spare machine is on no LAN yet. An ARP request that failed then
		// would hold up its first page.
		netlink.NeighAdd(&netlink.Neigh{
			LinkIndex: card.Attrs().Index, State: netlink.NUD_PERMANENT, IP: gateway, HardwareAddr: GatewayMAC(),
		}),
	)
	if err != nil {
		return fmt.Errorf("configure %s: %w", name, err)
	}
	return nil
}

// setUpWithoutIPv6 keeps a link-local address from appearing a second later,
// which Chromium takes for a new network, failing the requests in flight.
func setUpWithoutIPv6(link netlink.Link) error {
	const none = 1 // IN6_ADDR_GEN_MODE_NONE
	if err := netlink.LinkSetIP6AddrGenMode(link, none); err != nil && !errors.Is(err, syscall.EAFNOSUPPORT) {
		return err
	}
	return netlink.LinkSetUp(link)
}

// writeSystemFiles names the machine's user, itself and its DNS server in
// /etc. The machine's host name is its role.
func writeSystemFiles(role Role) error {
	for name, content := range map[string]string{
		"passwd": fmt.Sprintf("root:x:0:0::/root:/bin/sh\n%s:x:%d:%[2]d::%s:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n",
			UserName, UserID, HomeDir),
		"group":         fmt.Sprintf("root:x:0:\n%s:x:%d:\nnogroup:x:65534:\n", UserName, UserID),
		"hosts":         fmt.Sprintf("127.0.0.1 localhost\n::1 localhost\n%s %s\n", role.IP(), role),
		"resolv.conf":   "nameserver " + GatewayIP + "\n",
		"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
	} {
		if err := os.WriteFile("/etc/"+name, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
