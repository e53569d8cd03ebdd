package lan

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/net/http/httpproxy"
)

// behindProxy returns what the proxy is asked. It tunnels to the targets that
// accepts passes, where a server greets and then echoes.
func (w *world) behindProxy(accepts func(target string) bool) <-chan string {
	asked := make(chan string, 16)
	settings := httpproxy.Config{HTTPProxy: "ann:secret@10.0.0.8:3128", HTTPSProxy: "ann:secret@10.0.0.8:3128", NoProxy: "direct.example"}
	w.proxy = settings.ProxyFunc()
	w.serve(func(conn net.Conn) {
		for reader := bufio.NewReader(conn); ; {
			request, err := http.ReadRequest(reader)
			if err != nil || request.Header.Get("Proxy-Authorization") != "Basic YW5uOnNlY3JldA==" {
				return
			}
			asked <- request.Method + " " + request.RequestURI
			switch {
			case request.Method != http.MethodConnect:
				_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\n\r\n")
			case accepts(request.Host):
				_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\ngreeting ")
				_, _ = io.Copy(conn, reader)
			default:
				_, _ = io.WriteString(conn, "HTTP/1.1 403 Forbidden\r\n\r\n")
			}
		}
	})
	return asked
}

func TestProxyIsAskedForTheCheckedAddress(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	asked := w.behindProxy(func(string) bool { return true })
	w.setRecord("shop.example", publicIP)
	browser := w.boot(Browser)
	g.Expect(browser.exchange("shop.example:443", "hello")).To(Equal("greeting hello"))
	g.Expect(asked).To(Receive(Equal("CONNECT " + publicServer)))
	g.Expect(browser.exchange("only-the-proxy-knows.example:443", "hello")).To(Equal("greeting hello"))
	g.Expect(asked).To(Receive(Equal("CONNECT only-the-proxy-knows.example:443")))
	g.Expect(w.dials()).To(HaveEach("10.0.0.8:3128"))
}

func TestProxyThatDemandsNames(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	asked := w.behindProxy(func(target string) bool { return target == "shop.example:443" })
	w.setRecord("shop.example", publicIP)
	browser := w.boot(Browser)
	g.Expect(browser.exchange("shop.example:443", "hello")).To(Equal("greeting hello"))

	conn := browser.mustDial("shop.example:80")
	g.Expect(io.WriteString(conn, "GET http://10.0.0.1/admin?a;b HTTP/1.1\r\nHost: 10.0.0.1\r\n\r\n")).To(BeNumerically(">", 0))
	g.Expect(bufio.NewReader(conn).ReadString('\r')).To(HavePrefix("HTTP/1.1 204"))
	for _, request := range []string{"CONNECT " + publicServer, "CONNECT shop.example:443", "CONNECT " + publicIP + ":80", "GET http://shop.example/admin?a;b"} {
		g.Expect(asked).To(Receive(Equal(request)))
	}
}

func TestProxyOpensNothingThatThePolicyRefuses(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	w.behindProxy(func(string) bool { return true })
	w.setRecord("db.example", "10.0.0.5")
	browser := w.boot(Browser)
	for _, address := range []string{"db.example:443", "10.0.0.5:80", "10.0.0.8:3128"} {
		browser.expectRefused(address)
	}
	for _, host := range []string{"metadata.google.internal", "intranet", "2130706433", "10.0x5", "0xa.0.0.5", "a.example\r\nX"} {
		g.Expect(w.DialContext(t.Context(), "tcp", host+":443")).Error().To(HaveOccurred(), host)
	}
	_, overUDP := w.datagramAddress(w.describe(publicIP, 443))
	g.Expect(overUDP).To(BeFalse())
	g.Expect(w.dials()).To(BeEmpty())
}

func TestNoProxyAndTheFarEndGoDirect(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	w.behindProxy(func(string) bool { return true })
	w.setRecord("direct.example", publicIP)
	g.Expect(w.Forward(3000)).To(Succeed())
	browser := w.boot(Browser)
	browser.mustDial("direct.example:443")
	browser.mustDial("192.168.127.2:3000")
	g.Expect(w.dials()).To(Equal([]string{publicServer, "far end:3000"}))
}

func TestSOCKSProxy(t *testing.T) {
	g, w := NewWithT(t), newWorld(t)
	w.proxy = (&httpproxy.Config{HTTPSProxy: "socks5://10.0.0.8:1080"}).ProxyFunc()
	w.serve(func(conn net.Conn) {
		request := make([]byte, 10)
		_, _ = io.ReadFull(conn, request[:3])
		_, _ = conn.Write([]byte{5, 0})
		_, _ = io.ReadFull(conn, request)
		_, _ = conn.Write(append([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0}, request[4:]...))
	})
	g.Expect(io.ReadAll(w.boot(Browser).mustDial(publicServer))).To(Equal([]byte{203, 0, 113, 10, 1, 187}))
	g.Expect(w.dials()).To(Equal([]string{"10.0.0.8:1080"}))
}

const systemReport = `<dictionary> {
  ExceptionsList : <array> {
    0 : *.local
    1 : direct.example
  }
  HTTPEnable : 0
  HTTPPort : 1
  HTTPProxy : off.example
  HTTPSEnable : 1
  HTTPSPort : 3128
  HTTPSProxy : proxy.example
  __SCOPED__ : <dictionary> {
    en0 : <dictionary> {
      HTTPEnable : 1
    }
  }
}
`

func TestSystemProxyOfMacOS(t *testing.T) {
	NewWithT(t).Expect(parseSystemProxy(systemReport)).To(Equal(
		&httpproxy.Config{HTTPSProxy: "http://proxy.example:3128", NoProxy: "*.local,direct.example"}))
}

func FuzzSystemProxy(f *testing.F) {
	for end := range systemReport {
		f.Add(systemReport[end:])
	}
	f.Fuzz(func(t *testing.T, report string) {
		if parseSystemProxy(report).HTTPSProxy != "" {
			NewWithT(t).Expect(report).To(ContainSubstring("Enable : 1"))
		}
	})
}
