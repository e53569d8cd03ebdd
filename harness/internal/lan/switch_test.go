package lan

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/header"
)

func ethernetFrame(from tcpip.LinkAddress, protocol tcpip.NetworkProtocolNumber, payload []byte) []byte {
	frame := make([]byte, header.EthernetMinimumSize)
	header.Ethernet(frame).Encode(&header.EthernetFields{SrcAddr: from, DstAddr: header.EthernetBroadcastAddress, Type: protocol})
	return append(frame, payload...)
}

func arpRequest(from station, wanted netip.Addr) []byte {
	request := header.ARP(make([]byte, header.ARPSize))
	request.SetIPv4OverEthernet()
	request.SetOp(header.ARPRequest)
	copy(request.ProtocolAddressTarget(), wanted.AsSlice())
	return ethernetFrame(from.mac, header.ARPProtocolNumber, request)
}

func ipFrame(from station, to netip.Addr, protocol tcpip.TransportProtocolNumber, payload []byte) []byte {
	packet := header.IPv4(append(make([]byte, header.IPv4MinimumSize), payload...))
	packet.Encode(&header.IPv4Fields{
		TotalLength: uint16(len(packet)), TTL: 64, Protocol: uint8(protocol), SrcAddr: toStack(from.ip), DstAddr: toStack(to),
	})
	packet.SetChecksum(^packet.CalculateChecksum())
	return ethernetFrame(from.mac, header.IPv4ProtocolNumber, packet)
}

func synFrame(from station, to string) []byte {
	segment := header.TCP(make([]byte, header.TCPMinimumSize))
	segment.Encode(&header.TCPFields{SrcPort: 40000, DstPort: 3000, DataOffset: header.TCPMinimumSize, Flags: header.TCPFlagSyn})
	return ipFrame(from, netip.MustParseAddr(to), header.TCPProtocolNumber, segment)
}

// expectNothingBeforeARP relies on the switch keeping frames in order.
func expectNothingBeforeARP(g Gomega, c *card, self station) {
	c.in <- arpRequest(self, gatewayStation().ip)
	var frame []byte
	g.Eventually(c.out, patience).Should(Receive(&frame))
	g.Expect(header.Ethernet(frame).Type()).To(Equal(header.ARPProtocolNumber))
	g.Expect(header.ARP(frame[header.EthernetMinimumSize:]).HardwareAddressSender()).To(Equal([]byte(gatewayStation().mac)))
}

func TestSwitchDropsForgedAndBrokenFrames(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	browser, workspace := newCard(), newCard()
	w.Attach(Browser, browser)
	w.Attach(Workspace, workspace)
	self, peer := stationOf(Browser), stationOf(Workspace)
	honest := synFrame(self, peer.ip.String())
	claim := arpRequest(self, peer.ip)
	header.ARP(claim[header.EthernetMinimumSize:]).SetOp(header.ARPReply)

	for _, frame := range [][]byte{
		{}, {1, 2, 3}, honest[:header.EthernetMinimumSize], honest[:len(honest)-1], claim,
		synFrame(station{ip: gatewayStation().ip, mac: self.mac}, peer.ip.String()),
		synFrame(station{ip: self.ip, mac: gatewayStation().mac}, peer.ip.String()),
		ethernetFrame(self.mac, header.IPv6ProtocolNumber, make([]byte, 60)),
		arpRequest(self, self.ip),
		ipFrame(self, netip.MustParseAddr(publicIP), header.ICMPv4ProtocolNumber, []byte{8, 0, 0xf7, 0xff, 0, 0, 0, 0}),
	} {
		browser.in <- frame
	}
	expectNothingBeforeARP(g, browser, self)
	expectNothingBeforeARP(g, workspace, peer)

	browser.in <- honest
	g.Eventually(workspace.out, patience).Should(Receive(HaveSuffix(string(honest[header.EthernetMinimumSize:]))))
}

func TestPausedMachineStallsNobody(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	paused, workspace := newCard(), newCard()
	w.Attach(Browser, paused)
	w.Attach(Workspace, workspace)
	for _, size := range []int{60000, 10} {
		frame := ipFrame(stationOf(Workspace), Browser.IP(), header.UDPProtocolNumber, make([]byte, size))
		for range 2 * maxQueuedFrames {
			workspace.in <- frame
		}
		expectNothingBeforeARP(g, workspace, stationOf(Workspace))
		g.Expect(w.machine(Browser).queuedBytes.Load()).To(BeNumerically("~", maxQueuedBytes*3/4, maxQueuedBytes/4))
	}
}

func TestCloseLeavesNoGoroutine(t *testing.T) {
	// The bubble fails if anything in it is still blocked at the end.
	synctest.Test(t, func(t *testing.T) {
		g, l := NewWithT(t), New(Config{FarEnd: &pipeFarEnd{}, HostAddresses: func() []netip.Addr { return nil }})
		g.Expect(l.Forward(3000)).To(Succeed())
		browser := newCard()
		l.Attach(Browser, browser)
		browser.in <- synFrame(stationOf(Browser), Workspace.IP().String())
		synAck := header.IPv4((<-browser.out)[header.EthernetMinimumSize:])
		g.Expect(header.TCP(synAck.Payload()).Flags()).To(Equal(header.TCPFlagSyn | header.TCPFlagAck))
		g.Expect(l.Close()).To(Succeed())
	})
}

func frameSeeds() [][]byte {
	self := stationOf(Browser)
	query := append([]byte{0x9c, 0x40, 0, dnsPort, 0, 27, 0, 0}, "\x00\x01\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00\x01a\x00\x00\x01\x00\x01"...)
	return [][]byte{
		arpRequest(self, gatewayStation().ip),
		synFrame(self, "10.0.0.1"),
		synFrame(self, "127.0.0.1"),
		ipFrame(self, gatewayStation().ip, header.UDPProtocolNumber, query),
		ipFrame(self, netip.MustParseAddr("255.255.255.255"), header.UDPProtocolNumber, query),
	}
}

// expectHarmless sends frames that may be anything. The switch goes on working,
// and dials nothing but public addresses.
func expectHarmless(t *testing.T, w *world, frames ...[]byte) {
	g, browser := NewWithT(t), newCard()
	detach := w.Attach(Browser, browser)
	for _, frame := range frames {
		browser.in <- frame
	}
	browser.in <- arpRequest(stationOf(Browser), Workspace.IP())
	for header.Ethernet(<-browser.out).SourceAddress() != stationOf(Workspace).mac {
	}
	detach()
	for _, address := range w.dials() {
		g.Expect(rangeOf(netip.MustParseAddrPort(address).Addr())).To(Equal(public))
	}
}

func TestMutatedFramesAreHarmless(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var frames [][]byte
	for _, seed := range frameSeeds() {
		for range 400 {
			frame := slices.Clone(seed)
			frame[random.IntN(len(frame))] = byte(random.UintN(256))
			frames = append(frames, frame, frame[:random.IntN(len(frame))])
		}
	}
	expectHarmless(t, newWorld(t), frames...)
}

func FuzzFrames(f *testing.F) {
	for _, seed := range frameSeeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, frame []byte) { expectHarmless(t, newWorld(t), frame) })
}
