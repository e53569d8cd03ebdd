package lan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"
)

// DialContext connects over TCP as the browser would, under the same policy.
func (l *LAN) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("port of %s: %w", address, err)
	}
	d := l.describe(host, int(port))
	if _, err := netip.ParseAddr(d.host); err != nil {
		if d.addresses, err = l.resolve(ctx, d.host); err != nil {
			return nil, err
		}
	}
	return l.dial(ctx, d)
}

// dial connects to the first of d's addresses that the policy passes and that answers.
func (l *LAN) dial(ctx context.Context, d destination) (net.Conn, error) {
	if len(d.addresses) == 0 {
		return l.dialThroughProxy(ctx, d, netip.Addr{})
	}
	var refusal, failure error
	for _, address := range d.addresses {
		way, reason := l.decide(d, address)
		if way == refused {
			refusal = cmp.Or(refusal, errors.New(reason))
			continue
		}
		conn, err := l.dialAddress(ctx, d, address, way)
		if err == nil {
			return conn, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, cmp.Or(failure, refusal)
}

func (l *LAN) dialAddress(ctx context.Context, d destination, address netip.Addr, way route) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout/time.Duration(min(len(d.addresses), 3)))
	defer cancel()
	switch {
	case way == toFarEnd:
		return l.config.FarEnd.Dial(ctx, d.port)
	case l.proxyFor(d) != nil:
		return l.dialThroughProxy(ctx, d, address)
	default:
		return l.config.Dial(ctx, "tcp", net.JoinHostPort(address.String(), strconv.Itoa(d.port)))
	}
}

// datagramAddress returns where UDP for d may go. Forwarded ports and proxies
// carry TCP alone, and UDP must not slip past a proxy.
func (l *LAN) datagramAddress(d destination) (string, bool) {
	i := slices.IndexFunc(d.addresses, func(address netip.Addr) bool {
		way, _ := l.decide(d, address)
		return way == toOutside
	})
	if i < 0 || l.proxyFor(d) != nil {
		return "", false
	}
	return net.JoinHostPort(d.addresses[i].String(), strconv.Itoa(d.port)), true
}
