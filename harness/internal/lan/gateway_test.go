package lan

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"gvisor.dev/gvisor/pkg/tcpip/adapters/gonet"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv4"
)

const publicServer = publicIP + ":443"

func TestLargeTransferArrivesWhole(t *testing.T) {
	message := strings.Repeat("0123456789abcdef", 1<<17)
	reply, err := newWorld(t).boot(Browser).exchange(publicServer, message)
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Compare(reply, message)).To(BeZero())
}

func TestBrowserReachesEveryPortOfAWorkspaceMachine(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	browser := w.boot(Browser)
	browser.expectRefused("192.168.127.2:5432")

	workspace := w.boot(Workspace)
	listener, err := gonet.ListenTCP(workspace.stack, fullAddress("192.168.127.2:5432"), ipv4.ProtocolNumber)
	g.Expect(err).NotTo(HaveOccurred())
	go serveEach(listener, func(conn net.Conn) { _, _ = io.Copy(conn, conn) })
	g.Expect(browser.exchange("192.168.127.2:5432", "hello")).To(Equal("hello"))
	g.Expect(w.Refusal("192.168.127.2", 5432)).To(BeEmpty())

	workspace.detach()
	browser.expectRefused("192.168.127.2:5432")
	g.Expect(w.dials()).To(BeEmpty())
}

func TestResetIsNotTakenForTheEnd(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	w.serve(func(conn net.Conn) {
		_, _ = conn.Read(make([]byte, 1))
		_ = conn.(*net.TCPConn).SetLinger(0)
	})
	conn := w.boot(Browser).mustDial(publicServer)
	g.Expect(io.WriteString(conn, "x")).To(Equal(1))
	_, err := io.ReadAll(conn)
	g.Expect(err).To(MatchError(ContainSubstring("reset")))
}

func TestDetachEndsTheMachinesConnections(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	ended := make(chan struct{})
	w.serve(func(conn net.Conn) {
		_, _ = io.Copy(io.Discard, conn)
		close(ended)
	})
	browser := w.boot(Browser)
	browser.mustDial(publicServer)
	browser.detach()
	g.Eventually(ended, patience).Should(BeClosed())
}

func TestConnectionLimitHurtsOneMachineAndLifts(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	browser := w.boot(Browser)
	var open []net.Conn
	for range maxConnections {
		open = append(open, browser.mustDial(publicServer))
	}
	browser.expectRefused(publicServer)
	g.Expect(w.boot(Workspace).exchange(publicServer, "hello")).To(Equal("hello"))

	for _, conn := range open {
		g.Expect(conn.Close()).To(Succeed())
	}
	g.Eventually(w.machine(Browser).gateway.connections, patience).Should(BeEmpty())
	g.Expect(browser.exchange(publicServer, "hello")).To(Equal("hello"))
}

func TestUDPFollowsThePolicy(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	server, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { _ = server.Close() }()
	w.setServer("udp", server.LocalAddr())
	g.Expect(w.Forward(3478)).To(Succeed())
	browser := w.boot(Browser)
	for _, refused := range []string{"10.0.0.1:3478", "192.168.127.2:3478", hostIP + ":3478", "224.0.0.251:5353"} {
		g.Expect(io.WriteString(browser.dialUDP(refused), "no")).To(Equal(2))
	}

	conn := browser.dialUDP(publicIP + ":3478")
	g.Expect(io.WriteString(conn, "ping")).To(Equal(4))
	datagram := make([]byte, 16)
	n, client, err := server.ReadFrom(datagram)
	g.Expect(string(datagram[:n]), err).To(Equal("ping"))
	g.Expect(server.WriteTo([]byte("pong"), client)).To(Equal(4))
	n, err = conn.Read(datagram)
	g.Expect(string(datagram[:n]), err).To(Equal("pong"))
	g.Expect(w.dials()).To(Equal([]string{publicIP + ":3478"}))
}

func TestDNS(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	browser := w.boot(Browser)
	w.setRecord("both.example", "2001:db8::1", publicIP)
	w.setRecord("mine.example", "::1")
	w.setRecord("0x7f.1", publicIP)
	var many []string
	for i := range 100 {
		many = append(many, fmt.Sprint("203.0.113.", i))
	}
	w.setRecord("many.example", many...)

	g.Expect(browser.lookUp("Both.Example")).To(Equal([]netip.Addr{netip.MustParseAddr(publicIP)}))
	g.Expect(browser.lookUp("mine.example")).To(Equal([]netip.Addr{localhost()}))
	g.Expect(browser.lookUp("app.localhost")).To(Equal([]netip.Addr{localhost()}))
	g.Expect(browser.lookUp("many.example")).To(HaveLen(maxAnswers))
	g.Expect(browser.lookUp("unknown.example")).Error().To(MatchError(ContainSubstring("no such host")))
	g.Expect(browser.lookUp("0x7f.1")).Error().To(MatchError(ContainSubstring("no such host")))
}

func TestForgottenAliasLeadsNowhere(t *testing.T) {
	g, names := NewWithT(t), newNameTable()
	first := netip.AddrPortFrom(names.alias("first.example"), 80)
	g.Expect(names.destinationOf(first).host).To(Equal("first.example"))
	for i := range maxNames {
		names.alias(fmt.Sprint("n", i, ".example"))
	}
	g.Expect(names.byName).To(HaveLen(maxNames))
	g.Expect(names.destinationOf(first).host).To(Equal(first.Addr().String()))
}

func BenchmarkDownload(b *testing.B) {
	const chunk = 1 << 20
	for _, mtu := range []uint32{1500, 65520} {
		b.Run(fmt.Sprint("mtu=", mtu), func(b *testing.B) {
			w := newWorld(b)
			w.serve(func(conn net.Conn) {
				data := make([]byte, chunk)
				for err := error(nil); err == nil; {
					_, err = conn.Write(data)
				}
			})
			conn := w.bootWithMTU(Browser, mtu).mustDial(publicServer)
			received := make([]byte, chunk)
			b.SetBytes(chunk)
			for b.Loop() {
				if _, err := io.ReadFull(conn, received); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
