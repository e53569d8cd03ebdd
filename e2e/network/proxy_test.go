package network

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// serveProxy starts a proxy that goes wherever it is asked, and knows one name
// that the host does not. It tells record each request.
func serveProxy(record *rig.Site) *httptest.Server {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, strings.Replace(address, "beyond.example", publicIP, 1))
	}
	plain := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{DialContext: dial}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		record.Tell(r.Method + " " + r.Host)
		if r.Method != http.MethodConnect {
			plain.ServeHTTP(w, r)
			return
		}
		far, err := dial(r.Context(), "tcp", r.Host)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}))
	DeferCleanup(server.Config.Close)
	return server
}

var _ = Describe("With a proxy configured on the host", Ordered, ContinueOnFailure, func() {
	var (
		agent *rig.Agent
		asked *rig.Site
		proxy *httptest.Server
	)
	BeforeAll(func() {
		names := serveNames()
		names.set("public.example", publicIP)
		names.set("direct.example", publicIP)
		names.set("db.example", privateIP)
		names.set("shifty.example", publicIP, privateIP)
		asked = rig.Serve(nil)
		proxy = serveProxy(asked)
		agent = rig.NewHome("HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL, "NO_PROXY=direct.example").Workspace().Agent()
	})

	It("sends the internet's traffic through it", func() {
		site := serveEverywhere(liveApp())
		agent.Navigate(site.url("public.example", "/"))
		expectLive(site.Site)
		Expect(asked.Told()).To(ContainElement("CONNECT " + site.address(publicIP)))
	})

	It("reaches a site that only the proxy can resolve", func() {
		site := serveOnPort(80, liveApp())
		agent.Navigate("http://beyond.example/")
		expectLive(site.Site)
		Expect(asked.Told()).To(ContainElement("GET beyond.example"))
	})

	It("goes straight to dev servers and to what NO_PROXY lists", func() {
		site := serveEverywhere(rig.Routes{"/": rig.Page("<h1>Direct</h1>")})
		for _, host := range []string{"direct.example", "localhost", lanIP} {
			Expect(agent.Navigate(site.url(host, "/"))).To(ContainSubstring("Direct"))
		}
		Expect(asked.Told()).NotTo(ContainElement(HaveSuffix(":%d", site.port)))
	})

	It("reaches nothing through it that the policy refuses", func() {
		target := serveEverywhere(rig.Routes{"/": rig.Page("")})
		for _, host := range []string{privateIP, metadataIP, "db.example", "metadata.google.internal"} {
			agent.Fails("browser_navigate", rig.Args{"url": target.url(host, "/")})
		}
		agent.Navigate(target.url("shifty.example", "/"))
		Expect(target.Reached()).To(ConsistOf(publicIP))
		Expect(asked.Told()).NotTo(ContainElement(ContainSubstring("internal")))
	})
})
