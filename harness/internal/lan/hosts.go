package lan

import (
	"net/netip"
	"slices"
	"strings"
)

const maxNameLength = 253

func localhost() netip.Addr { return netip.AddrFrom4([4]byte{127, 0, 0, 1}) }

// canonicalHost drops what does not tell two hosts apart: case, the brackets of
// an IPv6 address and a final dot.
func canonicalHost(host string) string {
	return strings.TrimSuffix(strings.ToLower(strings.Trim(host, "[]")), ".")
}

// plainAddress drops the zone and the IPv4-mapped form, which no prefix matches.
func plainAddress(address netip.Addr) netip.Addr { return address.WithZone("").Unmap() }

func isLocalhost(name string) bool {
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// isHostName reports whether a canonical host is safe to hand to a resolver or
// a proxy. Both read a name that ends in a number, such as 0x7f.1, as an address.
func isHostName(name string) bool {
	if len(name) > maxNameLength || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return false
	}
	labels := strings.Split(name, ".")
	last := labels[len(labels)-1]
	hexDigits, isHex := strings.CutPrefix(last, "0x")
	isNumber := strings.Trim(last, "0123456789") == "" || isHex && strings.Trim(hexDigits, "0123456789abcdef") == ""
	return !isNumber && !slices.Contains(labels, "")
}

// isInternalName reports a name that cannot be on the public internet, such as
// metadata.google.internal. A proxy is never asked to resolve one.
func isInternalName(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot < 0 || slices.Contains([]string{"arpa", "corp", "home", "internal", "intranet", "lan", "local", "localdomain", "svc"}, name[dot+1:])
}
