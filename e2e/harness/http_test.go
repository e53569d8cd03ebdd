package harness_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(request)
}

func serveHTTP(home *rig.Home, flags ...string) (base string) {
	GinkgoHelper()
	log := startServing(home, append([]string{"--http", "127.0.0.1:0"}, flags...)...).Err.Contents()
	return string(regexp.MustCompile(`https?://[\d.:]+`).Find(log))
}

var _ = Describe("porthole serve --http", func() {
	var (
		home      *rig.Home
		base      string
		token     string
		transport *http.Transport
	)
	newToken := func(name string) string { return strings.TrimSpace(home.Run("token", "create", name).OK()) }
	BeforeEach(func() {
		home, transport = rig.NewHome(), &http.Transport{DisableKeepAlives: true}
		token = newToken("ci")
	})
	serve := func(flags ...string) { base = serveHTTP(home, flags...) }
	connect := func(token string) *rig.Agent {
		return rig.ConnectTransport(&mcp.StreamableClientTransport{
			Endpoint: base + "/mcp", HTTPClient: &http.Client{Transport: bearer{token, transport}}, MaxRetries: -1,
		})
	}
	// ask sends a ping to /mcp and a GET elsewhere, with the token unless a header replaces it.
	ask := func(path string, headers ...string) (int, string) {
		GinkgoHelper()
		request, err := http.NewRequest(http.MethodGet, base+path, nil)
		if path == "/mcp" {
			request, err = http.NewRequest(http.MethodPost, base+path, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		}
		Expect(err).NotTo(HaveOccurred())
		for _, header := range append([]string{"Authorization: Bearer " + token, "Content-Type: application/json", "Accept: */*"}, headers...) {
			name, value, _ := strings.Cut(header, ": ")
			request.Header.Set(name, value)
		}
		request.Host = request.Header.Get("Host")
		reply, err := transport.RoundTrip(request)
		Expect(err).NotTo(HaveOccurred())
		defer reply.Body.Close()
		body, _ := io.ReadAll(reply.Body)
		return reply.StatusCode, string(body)
	}
	code := func(path string, headers ...string) int {
		GinkgoHelper()
		code, _ := ask(path, headers...)
		return code
	}

	It("gives each token a browser of its own, with none of the server's files or ports", func(ctx SpecContext) {
		serve()
		site, first, second := rig.ServePage("secret"), connect(token), connect(newToken("other"))
		first.Navigate("data:text/html,<title>First</title><input type=file>")
		Expect(second.Do("browser_list_tabs", nil)).NotTo(ContainSubstring("First"))
		Expect(code("/mcp", "Mcp-Session-Id: "+first.Session.ID())).To(Equal(http.StatusOK))
		Expect(code("/mcp", "Mcp-Session-Id: "+second.Session.ID())).To(Equal(http.StatusNotFound))

		for _, url := range []string{site.URL("/"), site.URLAt("192.168.127.2", "/")} {
			Expect(first.Fails("browser_navigate", rig.Args{"url": url})).To(ContainSubstring("porthole settings -w http:ci set allow"))
		}
		Expect(site.Requests()).To(BeEmpty())
		Expect(first.Fails("browser_screenshot", rig.Args{"path": "a.png"})).To(ContainSubstring("no way to your files"))
		Expect(first.Fails("browser_upload", rig.Args{"selector": "input", "paths": []string{home.Workspace().Write("a.txt", "a")}})).
			To(ContainSubstring("no way to your files"))

		stateless, err := mcp.NewClient(&mcp.Implementation{Name: "new", Version: "1"}, nil).Connect(ctx,
			&mcp.StreamableClientTransport{Endpoint: base + "/mcp", HTTPClient: &http.Client{Transport: bearer{token, transport}}},
			&mcp.ClientSessionOptions{ProtocolVersion: "2026-07-28"})
		Expect(err).NotTo(HaveOccurred())
		defer stateless.Close()
		Expect((&rig.Agent{Session: stateless, Limit: rig.Patience}).Do("browser_list_tabs", nil)).To(ContainSubstring("First"))

		second.Close()
		Eventually(func() string {
			_, metrics := ask("/metrics")
			return metrics
		}).Should(And(
			ContainSubstring("\nporthole_agents 1\n"),
			ContainSubstring("\n"+`porthole_tool_calls_total{tool="browser_navigate",outcome="ok"} 1`+"\n"),
			ContainSubstring("\n"+`porthole_tool_calls_total{tool="browser_navigate",outcome="error"} 2`+"\n")))
	})

	It("refuses a missing, wrong or revoked token, a foreign Origin and a foreign Host", func() {
		serve("--allow-host", "porthole.test")
		for _, path := range []string{"/mcp", "/metrics"} {
			Expect(code(path)).To(Equal(http.StatusOK))
			Expect(code(path, "Origin: "+base)).To(Equal(http.StatusOK))
			Expect(code(path, "Host: porthole.test:443")).To(Equal(http.StatusOK))
			Expect(code(path, "Authorization: ")).To(Equal(http.StatusUnauthorized))
			Expect(code(path, "Authorization: Bearer "+token+"A")).To(Equal(http.StatusUnauthorized))
			Expect(code(path, "Origin: http://elsewhere.test")).To(Equal(http.StatusForbidden))
			Expect(code(path, "Origin: null")).To(Equal(http.StatusForbidden))
			Expect(code(path, "Host: elsewhere.test", "Origin: http://elsewhere.test")).To(Equal(http.StatusForbidden))
		}
		Expect(code("/healthz", "Authorization: ")).To(Equal(http.StatusOK))
		Expect(code("/v1/status")).To(Equal(http.StatusNotFound))

		Expect(os.ReadFile(filepath.Join(home.Dir, "tokens", "ci"))).NotTo(ContainSubstring(token))
		Expect(home.Run("token", "create", "CI").Stderr).To(ContainSubstring("already"))
		Expect(home.Run("token", "list").OK()).To(Equal("ci\n"))
		home.Run("token", "revoke", "ci").OK()
		Expect(code("/mcp")).To(Equal(http.StatusUnauthorized))
	})

	It("needs TLS beyond loopback, and then answers to the certificate's names", func(ctx SpecContext) {
		Expect(home.Run("serve", "--http", ":5831")).To(And(HaveField("Code", 2), HaveField("Stderr", ContainSubstring("--tls-cert"))))

		donor := httptest.NewTLSServer(nil) // its certificate is for 127.0.0.1 and example.com
		donor.Close()
		key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
		Expect(err).NotTo(HaveOccurred())
		files := home.Workspace()
		serve("--tls-cert", files.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}))),
			"--tls-key", files.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))))
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AddCert(donor.Certificate())

		Expect(base).To(HavePrefix("https://"))
		Expect(connect(token).Session.ListTools(ctx, nil)).To(HaveField("Tools", ContainElement(HaveField("Name", "browser_navigate"))))
		Expect(code("/mcp", "Host: example.com")).To(Equal(http.StatusOK))
		Expect(code("/mcp", "Host: elsewhere.test")).To(Equal(http.StatusForbidden))
	})
})
