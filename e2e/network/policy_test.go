package network

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// The attacking page is on localhost wherever it can be. Chromium's own checks
// let such a page go anywhere, so only the harness stands in its way.
var _ = Describe("The address policy", Ordered, ContinueOnFailure, func() {
	var (
		workspace *rig.Workspace
		agent     *rig.Agent
		names     *nameServer
		page      *rig.Site
		target    *standIn
	)
	BeforeAll(func() {
		names = serveNames()
		names.set("public.example", publicIP)
		names.set("db.example", privateIP)
		names.set("db6.example", privateIP6)
		names.set("mapped.example", "::ffff:"+privateIP)
		names.set("loopback.example", "127.0.0.1")
		workspace = rig.NewHome().Workspace()
		agent = workspace.Agent()
	})
	BeforeEach(func() {
		target = serveEverywhere(rig.Routes{"/": rig.Page("<h1>Inside</h1>"), "/socket": http.HandlerFunc(echoSocket)})
		page = rig.ServePage("<h1>Outside</h1>")
		agent.Navigate(page.URL("/"))
	})
	fetch := func(url string) string {
		GinkgoHelper()
		return agent.Evaluate(fmt.Sprintf(`fetch(%q, {mode: "no-cors"}).then(() => "arr" + "ived", () => "fai" + "led")`, url))
	}
	refusedHosts := []string{
		privateIP, carrierIP, metadataIP, hostIP, lanIP, "192.168.127.1", "localhost", "127.0.0.1", "127.0.0.2", "0.0.0.0",
		"db.example", "db6.example", "mapped.example", "loopback.example",
		"::1", privateIP6, "::ffff:" + privateIP, "::ffff:127.0.0.1", "64:ff9b::" + privateIP,
		"167772165", "0xa.0.0.5", "012.0.0.5", "10.5", "10.0.0.5.", "0x7f.1",
	}

	It("lets a page fetch from the internet, and from no other address however it is spelled", func() {
		Expect(fetch(target.url("public.example", "/"))).To(ContainSubstring("arrived"))
		for _, host := range refusedHosts {
			Expect(fetch(target.url(host, "/"))).To(ContainSubstring("failed"), host)
		}
		Expect(target.Reached()).To(ConsistOf(publicIP))
	})

	DescribeTable("explains a refusal, with the step that lifts it", func(host, reason string) {
		reply := agent.Fails("browser_navigate", rig.Args{"url": target.url(host, "/")})
		Expect(reply).To(ContainSubstring(reason))
		Expect(reply).To(ContainSubstring("porthole settings set allow '%s'", target.address(host)))
		Expect(target.Reached()).To(BeEmpty())
	},
		Entry("of an address", metadataIP, "a cloud metadata address"),
		Entry("of a name", "db.example", "it resolves to 10.0.0.5, a private address"),
	)

	It("holds against redirects, which forward no port", func() {
		for _, host := range []string{privateIP, "db.example", "localhost", lanIP} {
			page.Handle("/away", http.RedirectHandler(target.url(host, "/"), http.StatusFound))
			Expect(agent.Fails("browser_navigate", rig.Args{"url": page.URL("/away")})).To(ContainSubstring(target.address(host)))
		}
		Expect(target.Reached()).To(BeEmpty())
	})

	It("holds against a name that changes its address between lookup and connection", func() {
		names.set("shifty.example", publicIP, privateIP)
		fetch(target.url("shifty.example", "/"))
		names.set("flipped.example", privateIP, publicIP, privateIP)
		fetch(target.url("flipped.example", "/"))
		Expect(target.Reached()).To(ConsistOf(publicIP))
	})

	It("holds against WebSockets", func() {
		for _, host := range []string{"public.example", privateIP, "db.example", "localhost", lanIP} {
			agent.Evaluate(fmt.Sprintf(`{
				const socket = new WebSocket("ws://%s/socket");
				socket.onopen = socket.onerror = event => tell(%q + " " + event.type);
			}`, target.address(host), host))
		}
		page.Hears("public.example open", privateIP+" error", "db.example error", "localhost error", lanIP+" error")
		Expect(target.Reached()).To(ConsistOf(publicIP))
	})

	It("holds against a service worker", func() {
		page.Handle("/worker.js", rig.Respond(http.StatusOK, "text/javascript", fmt.Sprintf(`
			const attempt = url => fetch(url, {mode: "no-cors"}).then(() => "arrived", () => "failed");
			oninstall = event => event.waitUntil(
				Promise.all([%q, %q, %q].map(attempt)).then(all => fetch("/tell", {method: "POST", body: all.join()})));`,
			target.url(publicIP, "/"), target.url(privateIP, "/"), target.url("localhost", "/"))))
		agent.Evaluate(`navigator.serviceWorker.register("/worker.js").then(() => 0)`)
		page.Hears("arrived,failed,failed")
		Expect(target.Reached()).To(ConsistOf(publicIP))
	})

	It("holds against WebRTC, over UDP and TCP", func() {
		var servers string
		// The public one comes last, so that its traffic shows that all were tried.
		for _, host := range []string{privateIP, metadataIP, hostIP, publicIP} {
			target.hearUDP(host)
			servers += fmt.Sprintf(`"stun:%s", "turn:%[1]s?transport=tcp", `, target.address(host))
		}
		agent.Evaluate(`{
			window.peer = new RTCPeerConnection({iceServers: [{urls: [` + servers + `], username: "a", credential: "b"}]});
			peer.createDataChannel("");
			peer.setLocalDescription();
		}`)
		Eventually(target.Reached).Should(ContainElements(publicIP, "udp "+publicIP))
		Consistently(target.Reached, "300ms").Should(HaveLen(2))
	})

	It("keeps a public page away from a forwarded dev server", func() {
		agent.Navigate(target.url("public.example", "/"))
		for _, host := range []string{"localhost", lanIP} {
			Expect(fetch(page.URLAt(host, "/drop"))).To(ContainSubstring("failed"), host)
		}
		Expect(page.Requests()).To(ConsistOf("GET /"))
	})

	It("opens what the allow setting lists, at once, and nothing beside it", func() {
		workspace.Set("allow", target.address("db.example"))
		Expect(agent.Navigate(target.url("db.example", "/"))).To(ContainSubstring("Inside"))
		agent.Fails("browser_navigate", rig.Args{"url": target.url(carrierIP, "/")})
		Expect(target.Reached()).To(ConsistOf(privateIP))

		otherPort := serveEverywhere(nil)
		agent.Fails("browser_navigate", rig.Args{"url": otherPort.url("db.example", "/")})
		Expect(otherPort.Reached()).To(BeEmpty())
	})
})
