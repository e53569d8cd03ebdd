package lan

import (
	"net/netip"
	"sync"
)

// addressRange names a kind of address, in words that fit after "is".
type addressRange string

const (
	public      addressRange = "a public address"
	private     addressRange = "a private address"
	carrierNAT  addressRange = "a carrier-grade NAT address"
	linkLocal   addressRange = "a link-local address"
	metadata    addressRange = "a cloud metadata address"
	reserved    addressRange = "a reserved address"
	harnessHost addressRange = "an address of the computer that runs Porthole"
)

type namedPrefix struct {
	prefix netip.Prefix
	kind   addressRange
}

// specialRanges lists what is not public; the first match counts. The ranges
// for documentation are left out: they lead nowhere.
var specialRanges = sync.OnceValue(func() []namedPrefix {
	named := func(prefix string, kind addressRange) namedPrefix {
		return namedPrefix{netip.MustParsePrefix(prefix), kind}
	}
	return []namedPrefix{
		named("169.254.169.254/32", metadata),
		named("168.63.129.16/32", metadata), // Azure's, in public address space
		named("100.100.100.200/32", metadata),
		named("fd00:ec2::254/128", metadata),
		named("10.0.0.0/8", private),
		named("172.16.0.0/12", private),
		named("192.168.0.0/16", private),
		named("fc00::/7", private),
		named("100.64.0.0/10", carrierNAT),
		named("169.254.0.0/16", linkLocal),
		named("fe80::/10", linkLocal),
		named("0.0.0.0/8", reserved),
		named("127.0.0.0/8", reserved),
		named("192.0.0.0/24", reserved),
		named("198.18.0.0/15", reserved),
		named("224.0.0.0/3", reserved),
		named("2001::/32", reserved), // Teredo and 6to4 carry an IPv4 address inside
		named("2002::/16", reserved),
		named("2000::/3", public),
		named("::/0", reserved),
	}
})

func rangeOf(address netip.Addr) addressRange {
	// NAT64 reaches the IPv4 address in the last four bytes.
	if raw := address.As16(); [12]byte(raw[:12]) == [12]byte{0x00, 0x64, 0xff, 0x9b} {
		address = netip.AddrFrom4([4]byte(raw[12:]))
	}
	for _, special := range specialRanges() {
		if special.prefix.Contains(address) {
			return special.kind
		}
	}
	return public
}
