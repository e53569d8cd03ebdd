package lan

import (
	"context"
	"fmt"
	"sync"
	"time"

	"gvisor.dev/gvisor/pkg/buffer"
	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/adapters/gonet"
	"gvisor.dev/gvisor/pkg/tcpip/header"
	"gvisor.dev/gvisor/pkg/tcpip/link/channel"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv4"
	"gvisor.dev/gvisor/pkg/tcpip/stack"
	"gvisor.dev/gvisor/pkg/tcpip/transport/icmp"
	"gvisor.dev/gvisor/pkg/tcpip/transport/tcp"
	"gvisor.dev/gvisor/pkg/tcpip/transport/udp"

	"porthole/images/guest"
)

const (
	gatewayNIC = 1
	dnsPort    = 53
)

// gateway ends one machine's TCP and UDP in user space, and carries on the
// flows that the policy passes with sockets of the host.
type gateway struct {
	lan   *LAN
	stack *stack.Stack
	link  *gatewayLink

	connections, udpFlows, lookups slots

	lifetime context.Context
	end      context.CancelFunc
	mu       sync.Mutex // orders starting a task against closing
	tasks    sync.WaitGroup
}

// gatewayLink hands the stack's packets straight to the switch, whose queue is
// the only one.
type gatewayLink struct {
	*channel.Endpoint
	send func(packet ...[]byte)
}

func (l *gatewayLink) WritePackets(packets stack.PacketBufferList) (int, tcpip.Error) {
	for _, packet := range packets.AsSlice() {
		l.send(packet.AsSlices()...)
	}
	return packets.Len(), nil
}

func newGateway(lan *LAN, send func(packet ...[]byte)) *gateway {
	g := &gateway{
		lan: lan,
		stack: stack.New(stack.Options{
			NetworkProtocols:   []stack.NetworkProtocolFactory{ipv4.NewProtocol},
			TransportProtocols: []stack.TransportProtocolFactory{tcp.NewProtocol, udp.NewProtocol, icmp.NewProtocol4},
		}),
		// The machine's own MSS keeps segments within its real MTU.
		link:        &gatewayLink{Endpoint: channel.New(0, guest.MaxMTU, ""), send: send},
		connections: make(slots, maxConnections),
		udpFlows:    make(slots, maxUDPFlows),
		lookups:     make(slots, maxLookups),
	}
	g.lifetime, g.end = context.WithCancel(lan.lifetime)
	// Memory does not corrupt frames, and virtual cards leave checksums unfinished.
	g.link.LinkEPCapabilities = stack.CapabilityRXChecksumOffload
	g.configureStack()
	g.stack.SetTransportProtocolHandler(tcp.ProtocolNumber,
		tcp.NewForwarder(g.stack, socketBuffer, 2*maxConnections, g.acceptTCP).HandlePacket)
	g.stack.SetTransportProtocolHandler(udp.ProtocolNumber, udp.NewForwarder(g.stack, g.acceptUDP).HandlePacket)

	nameServer, err := gonet.DialUDP(g.stack, &tcpip.FullAddress{Addr: gatewayAddress(), Port: dnsPort}, nil, ipv4.ProtocolNumber)
	if err != nil {
		panic(fmt.Sprintf("lan: a new stack cannot bind its DNS port: %v", err))
	}
	g.tasks.Go(func() { g.serveDNS(nameServer) })
	return g
}

func gatewayAddress() tcpip.Address { return tcpip.AddrFrom4(gatewayStation().ip.As4()) }

// configureStack depends on constants alone, so a failure is a bug.
func (g *gateway) configureStack() {
	must := func(err tcpip.Error) {
		if err != nil {
			panic(fmt.Sprintf("lan: configuring a new stack: %v", err))
		}
	}
	must(g.stack.CreateNIC(gatewayNIC, g.link))
	must(g.stack.AddProtocolAddress(gatewayNIC,
		tcpip.ProtocolAddress{Protocol: ipv4.ProtocolNumber, AddressWithPrefix: gatewayAddress().WithPrefix()},
		stack.AddressProperties{}))
	// Together these let the stack answer as whichever host the machine dials.
	must(g.stack.SetPromiscuousMode(gatewayNIC, true))
	must(g.stack.SetSpoofing(gatewayNIC, true))
	g.stack.SetRouteTable([]tcpip.Route{{Destination: header.IPv4EmptySubnet, NIC: gatewayNIC}})

	for _, option := range []tcpip.SettableTransportProtocolOption{
		new(tcpip.TCPSACKEnabled(true)),
		// RACK takes a machine that is merely slow to be scheduled for loss.
		new(tcpip.TCPRecovery(0)),
		&tcpip.TCPSendBufferSizeRangeOption{Min: tcp.MinBufferSize, Default: socketBuffer, Max: socketBuffer},
		&tcpip.TCPReceiveBufferSizeRangeOption{Min: tcp.MinBufferSize, Default: socketBuffer, Max: socketBuffer},
		// A closed connection no longer counts against the limit, so it must not linger.
		new(tcpip.TCPTimeWaitTimeoutOption(time.Second)),
		// Netstack goes from LAST-ACK to FIN-WAIT when it sends its FIN again. The
		// gateway closes only after the machine's FIN, so there is nothing to wait for.
		new(tcpip.TCPLingerTimeoutOption(time.Second)),
	} {
		must(g.stack.SetTransportProtocolOption(tcp.ProtocolNumber, option))
	}
}

func (g *gateway) receive(packet []byte) {
	copied := stack.NewPacketBuffer(stack.PacketBufferOptions{Payload: buffer.MakeWithData(packet)})
	g.link.InjectInbound(ipv4.ProtocolNumber, copied)
	copied.DecRef()
}

// start runs task if there is a free slot for it and the gateway is open.
func (g *gateway) start(limit slots, task func()) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.lifetime.Err() != nil || !limit.take() {
		return false
	}
	g.tasks.Go(func() {
		defer limit.release()
		task()
	})
	return true
}

func (g *gateway) close() {
	g.mu.Lock()
	g.end()
	g.mu.Unlock()
	// Without a card no new handshake can begin, and Close aborts those under way.
	_ = g.stack.DisableNIC(gatewayNIC) // It fails only for an unknown card.
	g.stack.Close()
	g.tasks.Wait()
	g.stack.Wait()
}
