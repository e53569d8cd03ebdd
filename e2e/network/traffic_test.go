package network

import (
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/coder/websocket"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

const lanIP = "192.168.127.2"

func echoSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	conn := websocket.NetConn(r.Context(), socket, websocket.MessageText)
	defer conn.Close()
	_, _ = io.Copy(conn, conn)
}

// endlessEvents sends one event, so a page that gets it was not kept waiting for the end.
func endlessEvents(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, "data: news\n\n")
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

// liveApp uses every kind of connection, and tells what came of each.
func liveApp() rig.Routes {
	large := strings.Repeat("0123456789abcdef", 1<<19)
	return rig.Routes{
		"/": rig.Page(`<script>
			const socket = new WebSocket(location.origin.replace("http", "ws") + "/socket");
			socket.onopen = () => socket.send("hello");
			socket.onmessage = event => tell("socket " + event.data);
			new EventSource("/events").onmessage = event => tell("event " + event.data);
			fetch("/large").then(r => r.blob()).then(body => fetch("/check", {method: "POST", body})).then(r => r.text()).then(tell);
		</script>`),
		"/socket": http.HandlerFunc(echoSocket),
		"/events": http.HandlerFunc(endlessEvents),
		"/large":  rig.Respond(http.StatusOK, "application/octet-stream", large),
		"/check": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			_, _ = fmt.Fprint(w, "whole ", sha256.Sum256(body) == sha256.Sum256([]byte(large)))
		}),
	}
}

func expectLive(site *rig.Site) {
	GinkgoHelper()
	site.Hears("socket hello", "event news", "whole true")
}

var _ = Describe("Traffic through the LAN", Ordered, ContinueOnFailure, func() {
	var agent *rig.Agent
	var names *nameServer
	BeforeAll(func() {
		names = serveNames()
		agent = rig.NewHome().Workspace().Agent()
	})

	DescribeTable("carries WebSockets, event streams and large bodies to a dev server on loopback",
		func(serve func(rig.Routes) *rig.Site, host string) {
			site := serve(liveApp())
			agent.Navigate(site.URLAt(host, "/"))
			expectLive(site)
		},
		Entry("at localhost", rig.Serve, "localhost"),
		Entry("at [::1]", rig.Serve, "::1"),
		Entry("at the LAN IP", rig.Serve, lanIP),
		Entry("at the host's own address", rig.Serve, hostIP),
		Entry("over HTTPS at localhost", rig.ServeTLS, "localhost"),
		Entry("over HTTPS at the LAN IP", rig.ServeTLS, lanIP),
	)

	DescribeTable("carries them to the internet", func(name, address string) {
		names.set(name, address)
		site := serveEverywhere(liveApp())
		agent.Navigate(site.url(name, "/"))
		expectLive(site.Site)
		Expect(site.Reached()).To(ConsistOf(address))
	},
		Entry("over IPv4", "four.example", publicIP),
		Entry("to a site that has IPv6 alone", "six.example", publicIPv6),
	)

	It("leaves a public site's certificate for the browser to judge", func() {
		names.set("secure.example", publicIP)
		greeted := make(chan string, 64)
		server := httptest.NewUnstartedServer(rig.Page("secret"))
		Expect(server.Listener.Close()).To(Succeed())
		var err error
		server.Listener, err = net.Listen("tcp", publicIP+":443")
		Expect(err).NotTo(HaveOccurred())
		server.TLS = &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			greeted <- hello.ServerName
			return nil, nil
		}}
		server.StartTLS()
		DeferCleanup(server.Close)

		Expect(agent.Fails("browser_navigate", rig.Args{"url": "https://secure.example/"})).To(MatchRegexp("(?i)cert"))
		Expect(greeted).To(Receive(Equal("secure.example")))
	})

	It("reaches a dev server by a name that the host resolves to loopback", func() {
		names.set("myapp.example", "127.0.0.1")
		site := rig.ServePage(`<script>tell(location.hostname)</script>`)
		url := site.URLAt("myapp.example", "/")
		Expect(agent.Fails("browser_navigate", rig.Args{"url": url})).To(ContainSubstring("ports [%d]", site.Port))
		agent.Do("browser_navigate", rig.Args{"url": url, "ports": []int{site.Port}})
		site.Hears("myapp.example")
	})

	It("says that a name does not exist", func() {
		Expect(agent.Fails("browser_navigate", rig.Args{"url": "http://unknown.example/"})).To(ContainSubstring("ERR_NAME_NOT_RESOLVED"))
	})
})
