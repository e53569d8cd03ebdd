package lan

import (
	"net/netip"
	"sync"
	"sync/atomic"

	"gvisor.dev/gvisor/pkg/buffer"
	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/header"

	"porthole/images/guest"
)

// Frames is a machine's network card: one Ethernet frame a call. Close unblocks
// the other two.
type Frames interface {
	ReadFrame(buf []byte) (int, error)
	WriteFrame(frame []byte) error
	Close() error
}

// switchPort joins one machine to the other and to a gateway of its own, so
// that neither can use up the other's connections.
type switchPort struct {
	lan           *LAN
	station, peer station
	peerRole      Role
	frames        Frames
	gateway       *gateway

	// A paused machine reads nothing, so senders drop rather than wait.
	queue       chan *buffer.View
	queuedBytes atomic.Int64

	closed  chan struct{}
	closing sync.Once
	pumps   sync.WaitGroup
}

func newSwitchPort(lan *LAN, role Role, frames Frames) *switchPort {
	p := &switchPort{
		lan:      lan,
		peer:     stationOf(peerOf(role)),
		peerRole: peerOf(role),
		station:  stationOf(role),
		frames:   frames,
		queue:    make(chan *buffer.View, maxQueuedFrames),
		closed:   make(chan struct{}),
	}
	gatewayMAC := gatewayStation().mac
	p.gateway = newGateway(lan, func(packet ...[]byte) {
		p.send(gatewayMAC, header.IPv4ProtocolNumber, packet...)
	})
	p.pumps.Go(p.readFrames)
	p.pumps.Go(p.writeFrames)
	return p
}

func (p *switchPort) close() {
	p.closing.Do(func() {
		close(p.closed)
		_ = p.frames.Close() // The machine may have ended first.
		p.pumps.Wait()
		p.gateway.close()
	})
}

func (p *switchPort) readFrames() {
	buf := make([]byte, guest.MaxFrame)
	for {
		n, err := p.frames.ReadFrame(buf)
		if err != nil {
			return
		}
		p.receive(buf[:n])
	}
}

func (p *switchPort) writeFrames() {
	for {
		select {
		case <-p.closed:
			return
		case frame := <-p.queue:
			// A frame that the card refuses is lost, as on any network.
			_ = p.frames.WriteFrame(frame.AsSlice())
			p.queuedBytes.Add(-int64(frame.Capacity()))
			frame.Release()
		}
	}
}

// send queues one frame for the machine, made of the payload's parts.
func (p *switchPort) send(from tcpip.LinkAddress, protocol tcpip.NetworkProtocolNumber, payload ...[]byte) {
	size := header.EthernetMinimumSize
	for _, part := range payload {
		size += len(part)
	}
	frame := buffer.NewViewSize(size)
	rest := frame.AsSlice()
	header.Ethernet(rest).Encode(&header.EthernetFields{SrcAddr: from, DstAddr: p.station.mac, Type: protocol})
	rest = rest[header.EthernetMinimumSize:]
	for _, part := range payload {
		rest = rest[copy(rest, part):]
	}
	cost := int64(frame.Capacity())
	if p.queuedBytes.Add(cost) <= maxQueuedBytes {
		select {
		case p.queue <- frame:
			return
		default:
		}
	}
	p.queuedBytes.Add(-cost)
	frame.Release()
}

// receive drops all but well-formed ARP and IPv4 from the machine's own addresses.
func (p *switchPort) receive(frame []byte) {
	if len(frame) < header.EthernetMinimumSize || header.Ethernet(frame).SourceAddress() != p.station.mac {
		return
	}
	payload := frame[header.EthernetMinimumSize:]
	switch header.Ethernet(frame).Type() {
	case header.ARPProtocolNumber:
		p.answerARP(payload)
	case header.IPv4ProtocolNumber:
		p.route(payload)
	}
}

// answerARP speaks for every other station, so no machine can claim an address.
func (p *switchPort) answerARP(request header.ARP) {
	if !request.IsValid() || request.Op() != header.ARPRequest {
		return
	}
	wanted := netip.AddrFrom4([4]byte(request.ProtocolAddressTarget()))
	for _, other := range []station{gatewayStation(), p.peer} {
		if other.ip != wanted {
			continue
		}
		reply := header.ARP(make([]byte, header.ARPSize))
		reply.SetIPv4OverEthernet()
		reply.SetOp(header.ARPReply)
		copy(reply.HardwareAddressSender(), other.mac)
		copy(reply.ProtocolAddressSender(), other.ip.AsSlice())
		copy(reply.HardwareAddressTarget(), p.station.mac)
		copy(reply.ProtocolAddressTarget(), p.station.ip.AsSlice())
		p.send(other.mac, header.ARPProtocolNumber, reply)
	}
}

// route goes by IP address, not MAC: the gateway stands in for a workspace
// machine that is not there, and the browser's ARP cache stays right when one comes.
func (p *switchPort) route(packet header.IPv4) {
	if !packet.IsValid(len(packet)) || fromStack(packet.SourceAddress()) != p.station.ip {
		return
	}
	destination := fromStack(packet.DestinationAddress())
	if destination == p.peer.ip {
		if peer := p.lan.machine(p.peerRole); peer != nil {
			peer.send(p.station.mac, header.IPv4ProtocolNumber, packet)
			return
		}
	}
	// The stack would answer a ping in the name of any host, reachable or not.
	if packet.TransportProtocol() == header.ICMPv4ProtocolNumber && destination != gatewayStation().ip {
		return
	}
	if !destination.IsLoopback() {
		p.gateway.receive(packet)
	}
}

func fromStack(address tcpip.Address) netip.Addr { return netip.AddrFrom4(address.As4()) }
