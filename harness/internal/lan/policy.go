package lan

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// destination is where a machine asks to connect.
type destination struct {
	host      string // as the machine names it: a name or an address
	port      int
	addresses []netip.Addr
	names     []string // those known to resolve to the addresses
}

func (d destination) String() string { return net.JoinHostPort(d.host, strconv.Itoa(d.port)) }

// describe returns what is known of a host without looking it up.
func (l *LAN) describe(host string, port int) destination {
	host = canonicalHost(host)
	if isLocalhost(host) {
		return destination{host: host, port: port, addresses: []netip.Addr{localhost()}}
	}
	if address, err := netip.ParseAddr(host); err == nil {
		found := l.names.destinationOf(netip.AddrPortFrom(plainAddress(address), 0))
		found.port = port
		return found
	}
	return destination{host: host, port: port, addresses: l.names.addressesOf(host), names: []string{host}}
}

// route is the policy's decision for one address.
type route int

const (
	refused route = iota
	toFarEnd
	toOutside
)

// decide is the policy table. With refused comes the reason and the way to lift it.
func (l *LAN) decide(d destination, address netip.Addr) (route, string) {
	if address == Workspace.IP() && l.machine(Workspace) != nil {
		return toFarEnd, ""
	}
	ofFarEnd := l.isFarEnd(address)
	if ofFarEnd && l.Forwarded(d.port) {
		return toFarEnd, ""
	}
	// To the host these would mean itself, or a network that only looks like ours.
	onlyInside := address.IsLoopback() || address.IsUnspecified() || subnet().Contains(address)
	kind := rangeOf(address)
	if slices.Contains(l.config.HostAddresses(), address) {
		kind = harnessHost
	}
	switch {
	case !onlyInside && (l.allows(d, address) || kind == public && !ofFarEnd):
		return toOutside, ""
	case ofFarEnd && l.config.Reserved(d.port):
		return refused, fmt.Sprintf("%s is Porthole's own port, which is never forwarded.", d)
	case ofFarEnd:
		return refused, fmt.Sprintf("%s is not forwarded to the workspace. Call browser_navigate with ports [%d].", d, d.port)
	case onlyInside:
		return refused, fmt.Sprintf("%s is inside the browser's own network, where nothing listens. The workspace is at localhost:%d.", d, d.port)
	}
	subject := "it is"
	if d.host != address.String() {
		subject = fmt.Sprintf("it resolves to %s,", address)
	}
	return refused, fmt.Sprintf("%s is refused: %s %s. A person can allow it with: %s set allow %s",
		d, subject, kind, l.config.SettingsCommand, l.allowingAlso(d))
}

func (l *LAN) isFarEnd(address netip.Addr) bool {
	return address == localhost() || address == netip.IPv6Loopback() || address.IsUnspecified() ||
		address == Workspace.IP() || slices.Contains(l.config.FarEnd.Addresses(), address)
}

func (l *LAN) allows(d destination, address netip.Addr) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.allow.permits(address, d.names, d.port)
}

// allowingAlso returns the setting's value with d added, quoted for a shell.
func (l *LAN) allowingAlso(d destination) string {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return "'" + strings.Join(append(slices.Clone(l.allow.entries), d.String()), ",") + "'"
}

// IsWorkspace reports whether a URL's host means the workspace: a form of
// localhost, the LAN IP or one of the far end's own addresses.
func (l *LAN) IsWorkspace(host string) bool {
	host = canonicalHost(host)
	address, err := netip.ParseAddr(host)
	return isLocalhost(host) || err == nil && l.isFarEnd(plainAddress(address))
}

// Refusal says why the browser cannot reach a host and port, with the step that
// opens it, or returns "" if the policy lets it. A name is judged by what it
// last resolved to, so Refusal never blocks.
func (l *LAN) Refusal(host string, port int) string {
	d := l.describe(host, port)
	if address, err := netip.ParseAddr(d.host); err == nil && address.Is6() && rangeOf(address) == public {
		return fmt.Sprintf("%s is an IPv6 address, and the browser's network is IPv4. Use the host's name instead.", d)
	}
	var first string
	for _, address := range d.addresses {
		way, reason := l.decide(d, address)
		if way != refused {
			return ""
		}
		first = cmp.Or(first, reason)
	}
	return first
}
