package lan

import (
	"context"
	"io"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"gvisor.dev/gvisor/pkg/buffer"
	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/adapters/gonet"
	"gvisor.dev/gvisor/pkg/tcpip/header"
	"gvisor.dev/gvisor/pkg/tcpip/link/channel"
	"gvisor.dev/gvisor/pkg/tcpip/link/ethernet"
	"gvisor.dev/gvisor/pkg/tcpip/network/arp"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv4"
	"gvisor.dev/gvisor/pkg/tcpip/stack"
	"gvisor.dev/gvisor/pkg/tcpip/transport/tcp"
	"gvisor.dev/gvisor/pkg/tcpip/transport/udp"
)

const (
	patience = 30 * time.Second

	publicIP      = "203.0.113.10"
	hostIP        = "198.51.100.7"
	farEndIP      = "10.9.9.9"
	portholesPort = 7777
)

// world stands in for everything beyond a LAN. Whatever is dialled, the
// connection goes to a server of the test's on loopback.
type world struct {
	*LAN
	tb testing.TB

	mu      sync.Mutex
	dialled []string
	records map[string][]string
	proxy   func(*url.URL) (*url.URL, error)
	servers map[string]string // by network
}

func newWorld(tb testing.TB) *world {
	w := &world{tb: tb, records: map[string][]string{}, servers: map[string]string{}}
	w.serve(func(conn net.Conn) { _, _ = io.Copy(conn, conn) })
	w.LAN = New(Config{
		FarEnd:        w,
		Reserved:      func(port int) bool { return port == portholesPort },
		Dial:          w.connect,
		Resolver:      w,
		HostAddresses: func() []netip.Addr { return []netip.Addr{netip.MustParseAddr(hostIP)} },
		Proxy: func(target *url.URL) (*url.URL, error) {
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.proxy == nil {
				return nil, nil
			}
			return w.proxy(target)
		},
	})
	tb.Cleanup(func() { _ = w.Close() })
	return w
}

// serve makes handle the server behind every TCP address.
func (w *world) serve(handle func(net.Conn)) {
	listener, err := new(net.ListenConfig).Listen(w.tb.Context(), "tcp", "127.0.0.1:0")
	NewWithT(w.tb).Expect(err).NotTo(HaveOccurred())
	w.tb.Cleanup(func() { _ = listener.Close() })
	w.setServer("tcp", listener.Addr())
	go serveEach(listener, handle)
}

func serveEach(listener net.Listener, handle func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { _ = conn.Close() }()
			handle(conn)
		}()
	}
}

func (w *world) setServer(network string, address net.Addr) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.servers[network] = address.String()
}

func (w *world) connect(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	w.dialled = append(w.dialled, address)
	server := w.servers[network]
	w.mu.Unlock()
	return new(net.Dialer).DialContext(ctx, network, server)
}

func (w *world) dials() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.dialled)
}

func (w *world) Dial(ctx context.Context, port int) (net.Conn, error) {
	return w.connect(ctx, "tcp", "far end:"+strconv.Itoa(port))
}

func (w *world) Addresses() []netip.Addr { return []netip.Addr{netip.MustParseAddr(farEndIP)} }

func (w *world) setRecord(name string, addresses ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.records[name] = addresses
}

func (w *world) LookupNetIP(_ context.Context, _, host string) (found []netip.Addr, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, address := range w.records[host] {
		found = append(found, netip.MustParseAddr(address))
	}
	if found == nil {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return found, nil
}

func (w *world) allowOnly(entries ...string) {
	allow, err := ParseAllow(entries)
	NewWithT(w.tb).Expect(err).NotTo(HaveOccurred())
	w.SetAllow(allow)
}

// card is a network card whose frames the test puts in and takes out.
type card struct {
	in, out chan []byte
	closed  chan struct{}
}

func newCard() *card {
	return &card{in: make(chan []byte), out: make(chan []byte), closed: make(chan struct{})}
}

func (c *card) ReadFrame(buf []byte) (int, error) {
	select {
	case frame := <-c.in:
		return copy(buf, frame), nil
	case <-c.closed:
		return 0, io.EOF
	}
}

func (c *card) WriteFrame(frame []byte) error { return c.pass(c.out, slices.Clone(frame)) }

func (c *card) pass(to chan []byte, frame []byte) error {
	select {
	case to <- frame:
		return nil
	case <-c.closed:
		return io.ErrClosedPipe
	}
}

func (c *card) Close() error {
	close(c.closed)
	return nil
}

// machine is a guest's network stack behind a card.
type machine struct {
	tb     testing.TB
	stack  *stack.Stack
	detach func()
}

func (w *world) boot(role Role) *machine { return w.bootWithMTU(role, 1500) }

func (w *world) bootWithMTU(role Role, mtu uint32) *machine {
	g := NewWithT(w.tb)
	s := stack.New(stack.Options{
		NetworkProtocols:   []stack.NetworkProtocolFactory{ipv4.NewProtocol, arp.NewProtocol},
		TransportProtocols: []stack.TransportProtocolFactory{tcp.NewProtocol, udp.NewProtocol},
	})
	w.tb.Cleanup(s.Close)
	link := channel.New(4096, mtu+header.EthernetMinimumSize, stationOf(role).mac)
	g.Expect(s.CreateNIC(1, ethernet.New(link))).To(BeNil())
	own := tcpip.AddressWithPrefix{Address: toStack(role.IP()), PrefixLen: subnet().Bits()}
	g.Expect(s.AddProtocolAddress(1, tcpip.ProtocolAddress{Protocol: ipv4.ProtocolNumber, AddressWithPrefix: own}, stack.AddressProperties{})).To(BeNil())
	s.SetRouteTable([]tcpip.Route{{Destination: own.Subnet(), NIC: 1}, {Destination: header.IPv4EmptySubnet, Gateway: gatewayAddress(), NIC: 1}})

	c := newCard()
	go func() {
		for packet := link.ReadContext(w.tb.Context()); packet != nil; packet = link.ReadContext(w.tb.Context()) {
			_ = c.pass(c.in, slices.Concat(packet.AsSlices()...))
			packet.DecRef()
		}
	}()
	go func() {
		for {
			select {
			case frame := <-c.out:
				packet := stack.NewPacketBuffer(stack.PacketBufferOptions{Payload: buffer.MakeWithData(frame)})
				link.InjectInbound(0, packet)
				packet.DecRef()
			case <-c.closed:
				return
			}
		}
	}()
	return &machine{tb: w.tb, stack: s, detach: w.Attach(role, c)}
}

func toStack(address netip.Addr) tcpip.Address { return tcpip.AddrFrom4(address.As4()) }

func fullAddress(address string) tcpip.FullAddress {
	parsed := netip.MustParseAddrPort(address)
	return tcpip.FullAddress{Addr: toStack(parsed.Addr()), Port: parsed.Port()}
}

func (m *machine) lookUp(name string) ([]netip.Addr, error) {
	resolver := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return m.dialUDP(net.JoinHostPort(gatewayStation().ip.String(), "53")), nil
	}}
	return resolver.LookupNetIP(m.tb.Context(), "ip4", name+".")
}

func (m *machine) dialUDP(address string) net.Conn {
	conn, err := gonet.DialUDP(m.stack, nil, new(fullAddress(address)), ipv4.ProtocolNumber)
	NewWithT(m.tb).Expect(err).NotTo(HaveOccurred())
	_ = conn.SetDeadline(time.Now().Add(patience))
	return conn
}

// dial looks a name up through the gateway, as a browser would.
func (m *machine) dial(address string) (*gonet.TCPConn, error) {
	host, port, _ := net.SplitHostPort(address)
	if _, err := netip.ParseAddr(host); err != nil {
		found, err := m.lookUp(host)
		if err != nil {
			return nil, err
		}
		host = found[0].Unmap().String()
	}
	ctx, cancel := context.WithTimeout(m.tb.Context(), patience)
	defer cancel()
	conn, err := gonet.DialContextTCP(ctx, m.stack, fullAddress(net.JoinHostPort(host, port)), ipv4.ProtocolNumber)
	if err == nil {
		_ = conn.SetDeadline(time.Now().Add(patience))
	}
	return conn, err
}

func (m *machine) mustDial(address string) *gonet.TCPConn {
	conn, err := m.dial(address)
	NewWithT(m.tb).Expect(err).NotTo(HaveOccurred())
	return conn
}

// exchange sends a message, ends the sending, and returns all that comes back.
func (m *machine) exchange(address, message string) (string, error) {
	conn, err := m.dial(address)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	go func() {
		_, _ = io.WriteString(conn, message)
		_ = conn.CloseWrite()
	}()
	reply, err := io.ReadAll(conn)
	return string(reply), err
}

func (m *machine) expectRefused(address string) {
	m.tb.Helper()
	_, err := m.dial(address)
	NewWithT(m.tb).Expect(err).To(MatchError(ContainSubstring("connection was refused")), address)
}

// pipeFarEnd accepts every port without touching the network.
type pipeFarEnd struct{}

func (*pipeFarEnd) Dial(context.Context, int) (net.Conn, error) {
	conn, _ := net.Pipe()
	return conn, nil
}

func (*pipeFarEnd) Addresses() []netip.Addr { return nil }
