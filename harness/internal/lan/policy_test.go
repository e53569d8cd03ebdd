package lan

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestPolicyTable(t *testing.T) {
	for _, c := range []struct {
		address string
		allow   []string
		dials   string // empty when refused
		refusal string
	}{
		{address: publicIP + ":443", dials: publicIP + ":443"},
		{address: "192.168.127.2:3000", dials: "far end:3000"},
		{address: "192.168.127.2:5432", refusal: "192.168.127.2:5432 is not forwarded to the workspace. Call browser_navigate with ports [5432]."},
		{address: "192.168.127.2:5432", allow: []string{"0.0.0.0/0"}, refusal: "not forwarded"},
		{address: "192.168.127.2:7777", refusal: "Porthole's own port"},
		{address: "192.168.127.1:3000", allow: []string{"0.0.0.0/0"}, refusal: "the browser's own network"},
		{address: farEndIP + ":3000", dials: "far end:3000"},
		{address: farEndIP + ":22", refusal: "not forwarded"},
		{address: hostIP + ":3000", refusal: "the computer that runs Porthole"},
		{address: hostIP + ":3000", allow: []string{hostIP}, dials: hostIP + ":3000"},
		{address: "10.0.0.1:80", refusal: "10.0.0.1:80 is refused: it is a private address. A person can allow it with: porthole settings set allow '10.0.0.1:80'"},
		{address: "172.31.255.255:80", refusal: "private"},
		{address: "172.32.0.1:80", dials: "172.32.0.1:80"},
		{address: "192.168.1.1:80", refusal: "private"},
		{address: "100.64.0.1:80", refusal: "carrier-grade"},
		{address: "169.254.1.1:80", refusal: "link-local"},
		{address: "169.254.169.254:80", refusal: "metadata"},
		{address: "168.63.129.16:80", refusal: "metadata"},
		{address: "240.0.0.1:80", refusal: "reserved"},
		{address: "10.0.0.1:80", allow: []string{"10.0.0.0/24"}, dials: "10.0.0.1:80"},
		{address: "10.0.1.1:80", allow: []string{"10.0.0.0/24"}, refusal: "allow '10.0.0.0/24,10.0.1.1:80'"},
		{address: "10.0.0.1:81", allow: []string{"10.0.0.1:80"}, refusal: "private"},
		{address: "public.example:80", dials: publicIP + ":80"},
		{address: "db.corp.example:80", refusal: "db.corp.example:80 is refused: it resolves to 10.0.0.5, a private address."},
		{address: "db.corp.example:80", allow: []string{" DB.corp.example. "}, dials: "10.0.0.5:80"},
		{address: "db.corp.example:80", allow: []string{"*.corp.example:80"}, dials: "10.0.0.5:80"},
		{address: "db.corp.example:80", allow: []string{"*.rp.example", "corp.example"}, refusal: "private"},
		{address: "six.example:80", dials: "[2001:db8::1]:80"},
		{address: "unique-local.example:80", refusal: "private"},
		{address: "mapped.example:80", refusal: "it resolves to 10.0.0.6,"},
		{address: "nat64.example:80", refusal: "metadata"},
		{address: "zoned.example:80", refusal: "link-local"},
		{address: "mixed.example:80", dials: "[2001:db8::2]:80"},
	} {
		t.Run(fmt.Sprint(c.address, c.allow), func(t *testing.T) {
			g, w := NewWithT(t), newWorld(t)
			w.setRecord("public.example", publicIP)
			w.setRecord("db.corp.example", "10.0.0.5")
			w.setRecord("six.example", "2001:db8::1")
			w.setRecord("unique-local.example", "fd12::1")
			w.setRecord("mapped.example", "::ffff:10.0.0.6")
			w.setRecord("nat64.example", "64:ff9b::169.254.169.254")
			w.setRecord("zoned.example", "fe80::1%eth0")
			w.setRecord("mixed.example", "fd12::1", "2001:db8::2")
			w.allowOnly(c.allow...)
			g.Expect(w.Forward(3000)).To(Succeed())
			browser := w.boot(Browser)
			host, portText, _ := net.SplitHostPort(c.address)
			port, _ := net.LookupPort("tcp", portText)

			if c.dials == "" {
				browser.expectRefused(c.address)
				g.Expect(w.Refusal(host, port)).To(ContainSubstring(c.refusal))
				g.Expect(w.DialContext(t.Context(), "tcp", c.address)).Error().To(MatchError(w.Refusal(host, port)))
				g.Expect(w.dials()).To(BeEmpty())
				return
			}
			g.Expect(browser.exchange(c.address, "hello")).To(Equal("hello"))
			g.Expect(w.Refusal(host, port)).To(BeEmpty())
			conn, err := w.DialContext(t.Context(), "tcp", c.address)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(conn.Close()).To(Succeed())
			g.Expect(w.dials()).To(Equal([]string{c.dials, c.dials}))
		})
	}
}

func TestLocalhostFormsMeanTheWorkspace(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	g.Expect(w.Forward(3000)).To(Succeed())
	for _, host := range []string{"localhost", "LocalHost.", "app.localhost", "127.0.0.1", "[::1]", "::1", "0.0.0.0", "[::ffff:127.0.0.1]", "192.168.127.2", farEndIP} {
		g.Expect(w.IsWorkspace(host)).To(BeTrue(), host)
		g.Expect(w.Refusal(host, 3000)).To(BeEmpty(), host)
		g.Expect(w.Refusal(host, 8000)).To(HaveSuffix("Call browser_navigate with ports [8000]."), host)
	}
	for _, host := range []string{"", "localhost.example", "notlocalhost", "192.168.127.1", hostIP, publicIP} {
		g.Expect(w.IsWorkspace(host)).To(BeFalse(), host)
	}
}

func TestNameThatChangesItsAddress(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	browser := w.boot(Browser)
	w.setRecord("shifty.example", publicIP)
	g.Expect(browser.exchange("shifty.example:80", "hello")).To(Equal("hello"))
	w.setRecord("shifty.example", "10.0.0.1")
	browser.expectRefused("shifty.example:80")
	g.Expect(w.dials()).To(Equal([]string{publicIP + ":80"}))
}

func TestAllowedNameNeverOpensTheHostsLoopback(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	w.allowOnly("dev.example")
	for _, address := range []string{"127.0.0.1", "127.0.0.2", "::1", "0.0.0.0", "::"} {
		w.setRecord("dev.example", address)
		g.Expect(w.DialContext(t.Context(), "tcp", "dev.example:5432")).Error().To(HaveOccurred())
	}
	g.Expect(w.dials()).To(BeEmpty())
}

func TestForwarding(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	for _, port := range []int{0, -1, 65536, portholesPort} {
		g.Expect(w.Forward(port)).NotTo(Succeed())
	}
	throughLoopback := func() (string, error) {
		guest, harness := net.Pipe()
		defer func() { _ = guest.Close() }()
		go w.ServeLoopback(harness, 3000)
		if _, err := io.WriteString(guest, "hi"); err != nil {
			return "", err
		}
		reply := make([]byte, 2)
		_, err := io.ReadFull(guest, reply)
		return string(reply), err
	}
	g.Expect(throughLoopback()).Error().To(HaveOccurred())
	g.Expect(w.Forward(3000)).To(Succeed())
	g.Expect(w.Ports()).To(Equal([]int{3000}))
	g.Expect(throughLoopback()).To(Equal("hi"))
	w.ClearForwards()
	g.Expect(throughLoopback()).Error().To(HaveOccurred())
	g.Expect(w.dials()).To(Equal([]string{"far end:3000"}))
}

func TestAllowNamesTheFault(t *testing.T) {
	for entry, fault := range map[string]string{
		"https://db.example/": "without a scheme",
		"db.example:http":     "the port must be",
		"db.example:0":        "the port must be",
		"10.0.0.0/33":         "give an address",
		"10.1":                "give an address",
		"*":                   "give an address",
		"":                    "give an address",
		"a b":                 "give an address",
		"localhost:5432":      "ports setting",
		"127.0.0.1":           "ports setting",
	} {
		NewWithT(t).Expect(ParseAllow([]string{entry})).Error().To(MatchError(ContainSubstring(fault)), entry)
	}
}

// An entry that parses is safe between a shell's single quotes, where messages
// put it, and permits what it names.
func FuzzParseAllow(f *testing.F) {
	for _, seed := range []string{"10.0.0.0/8", "[fd00::1]:80", "*.example.com:443", "fe80::1%e'0", "[[a]]", "10.0.0.0/8:80", "::ffff:10.0.0.1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		allow, err := ParseAllow([]string{entry})
		if err != nil {
			return
		}
		g, rule := NewWithT(t), allow.rules[0]
		g.Expect(strings.ContainsAny(allow.entries[0], "',\n")).To(BeFalse())
		g.Expect(allow.permits(rule.prefix.Addr(), []string{rule.name, "a." + rule.name}, rule.port)).To(BeTrue())
		g.Expect(allow.permits(netip.Addr{}, []string{"-" + rule.name}, rule.port)).To(BeFalse())
	})
}
