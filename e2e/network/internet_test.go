package network

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/net/dns/dnsmessage"

	"porthole/e2e/internal/rig"
)

const (
	publicIP   = "203.0.113.10"
	publicIPv6 = "2001:db8::10"
	privateIP  = "10.0.0.5"
	privateIP6 = "fd00::5"
	carrierIP  = "100.64.0.5"
	metadataIP = "169.254.169.254"
	// hostIP is on an interface of the harness's host. The others are only routed to it.
	hostIP = "198.51.100.7"
)

func run(args ...string) {
	GinkgoHelper()
	rig.Finish(exec.CommandContext(context.Background(), args[0], args[1:]...)).OK()
}

var _ = BeforeSuite(func() {
	Expect(net.Interfaces()).To(HaveEach(Or(HaveField("Name", "lo"), HaveField("Flags", WithTransform(func(f net.Flags) net.Flags { return f & net.FlagUp }, BeZero())))),
		"these specs run only in a namespace with no route out")
	for _, address := range []string{publicIP, publicIPv6, privateIP, privateIP6, carrierIP, metadataIP} {
		run("ip", "route", "add", "local", address, "dev", "lo")
	}
	run("ip", "address", "add", hostIP, "dev", "lo")
	for target, content := range map[string]string{"/etc/resolv.conf": "nameserver 127.0.0.53\n", "/etc/nsswitch.conf": "hosts: files dns\n"} {
		file := filepath.Join(GinkgoT().TempDir(), "file")
		Expect(os.WriteFile(file, []byte(content), 0o644)).To(Succeed())
		run("mount", "--bind", file, target)
	}
})

// nameServer is the host's DNS server.
type nameServer struct{ records sync.Map }

func serveNames() *nameServer {
	GinkgoHelper()
	conn, err := net.ListenPacket("udp", "127.0.0.53:53")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(conn.Close)
	server := &nameServer{}
	go func() {
		for query := make([]byte, 1500); ; {
			n, client, err := conn.ReadFrom(query)
			if err != nil {
				return
			}
			_, _ = conn.WriteTo(server.answer(query[:n]), client)
		}
	}()
	return server
}

// set gives a name its addresses. Each answer takes the next, and the last one stays.
func (s *nameServer) set(name string, addresses ...string) { s.records.Store(name+".", addresses) }

func (s *nameServer) answer(query []byte) []byte {
	var message dnsmessage.Message
	if message.Unpack(query) != nil || len(message.Questions) != 1 {
		return nil
	}
	question := message.Questions[0]
	message.Response, message.RecursionAvailable, message.Additionals = true, true, nil
	if record, found := s.records.Load(question.Name.String()); found {
		addresses := record.([]string)
		address, header := netip.MustParseAddr(addresses[0]), dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
		switch {
		case address.Is4() && question.Type == dnsmessage.TypeA:
			message.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: address.As4()}}}
			s.records.Store(question.Name.String(), addresses[min(1, len(addresses)-1):])
		case address.Is6() && question.Type == dnsmessage.TypeAAAA:
			message.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AAAAResource{AAAA: address.As16()}}}
		}
	} else {
		message.RCode = dnsmessage.RCodeNameError
	}
	reply, _ := message.Pack()
	return reply
}

// standIn serves a site on one port of every address of the namespace, and
// records which of them were reached, over TCP or UDP.
type standIn struct {
	*rig.Site
	port int

	mu      sync.Mutex
	reached []string
}

func serveEverywhere(routes rig.Routes) *standIn { return serveOnPort(0, routes) }

func serveOnPort(port int, routes rig.Routes) *standIn {
	GinkgoHelper()
	listener, err := net.Listen("tcp", ":"+strconv.Itoa(port))
	Expect(err).NotTo(HaveOccurred())
	s := &standIn{Site: rig.Serve(routes), port: listener.Addr().(*net.TCPAddr).Port}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: s.Site, ConnState: func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.record(conn.LocalAddr().(*net.TCPAddr).IP.String())
		}
	}}}
	server.Start()
	DeferCleanup(server.Config.Close)
	return s
}

func (s *standIn) hearUDP(address string) {
	GinkgoHelper()
	conn, err := net.ListenPacket("udp", s.address(address))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(conn.Close)
	go func() {
		if _, _, err := conn.ReadFrom(make([]byte, 1500)); err == nil {
			s.record("udp " + address)
		}
	}()
}

func (s *standIn) record(address string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reached = append(s.reached, address)
}

func (s *standIn) Reached() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(s.reached)))
}

func (s *standIn) address(host string) string {
	return net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(s.port))
}

func (s *standIn) url(host, path string) string { return "http://" + s.address(host) + path }
