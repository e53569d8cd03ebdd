package lan

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Allow is the parsed allow setting: what the browser may reach although it is
// not public. The zero value allows nothing.
type Allow struct {
	entries []string
	rules   []allowRule
}

// allowRule has either a prefix or a name. Port 0 stands for every port.
type allowRule struct {
	prefix     netip.Prefix
	name       string
	subdomains bool
	port       int
}

// ParseAllow reads entries such as 10.1.2.3, 10.0.0.0/8, db.example.com and
// *.example.com, each with an optional :port.
func ParseAllow(entries []string) (Allow, error) {
	var allow Allow
	for _, entry := range entries {
		rule, err := parseRule(strings.TrimSpace(entry))
		if err != nil {
			return Allow{}, fmt.Errorf("cannot allow %q: %w", entry, err)
		}
		allow.entries = append(allow.entries, strings.TrimSpace(entry))
		allow.rules = append(allow.rules, rule)
	}
	return allow, nil
}

func parseRule(entry string) (allowRule, error) {
	if strings.Contains(entry, "://") {
		return allowRule{}, errors.New("give the host without a scheme or path, as in staging.example.com:8443")
	}
	if strings.Contains(entry, "%") {
		return allowRule{}, errors.New("give the address without a zone")
	}
	var rule allowRule
	if host, port, err := net.SplitHostPort(entry); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return allowRule{}, errors.New("the port must be a number from 1 to 65535")
		}
		entry, rule.port = host, int(number)
	}
	host := canonicalHost(entry)
	if address, err := netip.ParseAddr(host); err == nil {
		address = plainAddress(address)
		rule.prefix = netip.PrefixFrom(address, address.BitLen())
	} else if rule.prefix, err = netip.ParsePrefix(host); err != nil {
		rule.name, rule.subdomains = strings.CutPrefix(host, "*.")
		if !isHostName(rule.name) {
			return allowRule{}, errors.New("give an address (10.1.2.3), a range (10.0.0.0/8), a name (db.example.com) or its subdomains (*.example.com)")
		}
	}
	if isLocalhost(rule.name) || rule.prefix.Addr().IsLoopback() {
		return allowRule{}, errors.New("localhost is reached by forwarding: list the port in the ports setting instead")
	}
	return rule, nil
}

// permits reports whether a rule lists the address, or a name that resolved to it.
func (a Allow) permits(address netip.Addr, names []string, port int) bool {
	return slices.ContainsFunc(a.rules, func(rule allowRule) bool {
		return (rule.port == 0 || rule.port == port) &&
			(rule.prefix.Contains(address) || slices.ContainsFunc(names, rule.matchesName))
	})
}

func (r allowRule) matchesName(name string) bool {
	if r.subdomains {
		return strings.HasSuffix(name, "."+r.name)
	}
	return name == r.name
}
