package lan

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"

	"golang.org/x/net/dns/dnsmessage"
)

const (
	// maxAnswers keeps any reply within 512 bytes, so nobody asks again over TCP.
	maxAnswers = 12
	maxQuery   = 1500
	// answerTTL is short because the host's resolver hides the real one.
	answerTTL = 30
)

func (g *gateway) serveDNS(server net.PacketConn) {
	defer func() { _ = server.Close() }()
	for {
		query := make([]byte, maxQuery)
		n, client, err := server.ReadFrom(query)
		if err != nil {
			return
		}
		// A client whose query is dropped at the limit asks again.
		g.start(g.lookups, func() {
			if reply, err := g.lan.answer(g.lifetime, query[:n]); err == nil {
				_, _ = server.WriteTo(reply, client)
			}
		})
	}
}

// answer serves IPv4 addresses from the host's resolver. Other kinds of record
// get an empty answer: the LAN has no IPv6, and browsers need nothing else.
func (l *LAN) answer(ctx context.Context, query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	asked, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: asked.ID, Response: true, RecursionDesired: asked.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	if question.Type != dnsmessage.TypeA {
		return reply.Pack()
	}
	addresses, err := l.addressesForMachine(ctx, canonicalHost(question.Name.String()))
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound {
		reply.RCode = dnsmessage.RCodeNameError
	} else if err != nil {
		reply.RCode = dnsmessage.RCodeServerFailure
	}
	for _, address := range addresses {
		reply.Answers = append(reply.Answers, dnsmessage.Resource{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: answerTTL},
			Body:   &dnsmessage.AResource{A: address.As4()},
		})
	}
	return reply.Pack()
}

// addressesForMachine gives real addresses wherever it can, because Chromium's
// Local Network Access checks judge a site by its address. A name gets an alias
// when only IPv6 reaches it, or when the proxy may need to be told the name.
func (l *LAN) addressesForMachine(ctx context.Context, name string) ([]netip.Addr, error) {
	addresses, err := l.resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	if slices.Contains(addresses, netip.IPv6Loopback()) {
		return []netip.Addr{localhost()}, nil
	}
	ipv4 := slices.DeleteFunc(slices.Clone(addresses), netip.Addr.Is6)
	allPublic := !slices.ContainsFunc(addresses, func(a netip.Addr) bool { return rangeOf(a) != public })
	if len(ipv4) == 0 || allPublic && l.proxied(name) {
		return []netip.Addr{l.names.alias(name)}, nil
	}
	return ipv4[:min(len(ipv4), maxAnswers)], nil
}

// resolve looks a name up and remembers the result. No addresses and no error
// means that the name is left to the proxy.
func (l *LAN) resolve(ctx context.Context, name string) ([]netip.Addr, error) {
	if isLocalhost(name) {
		return []netip.Addr{localhost()}, nil
	}
	if !isHostName(name) {
		return nil, &net.DNSError{Err: "not a host name", Name: name, IsNotFound: true}
	}
	timeout := lookupTimeout
	leftToProxy := l.proxied(name) && !isInternalName(name)
	if leftToProxy {
		timeout = proxiedLookupTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found, err := l.config.Resolver.LookupNetIP(ctx, "ip", name)
	if err != nil && !leftToProxy {
		return nil, err
	}
	addresses := make([]netip.Addr, min(len(found), 2*maxAnswers))
	for i := range addresses {
		addresses[i] = plainAddress(found[i])
	}
	l.names.remember(name, addresses)
	return addresses, nil
}
