//go:build conformance

package harness_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// `make conformance` installs these tools. They need a newer Node.js than the rest does.
var _ = Describe("The official MCP tools", Ordered, ContinueOnFailure, func() {
	var (
		project          *rig.Workspace
		endpoint, header string
		withToken        *httptest.Server
	)
	BeforeAll(func() {
		project = rig.NewHome().Workspace()
		token := strings.TrimSpace(project.Run("token", "create", "conformance").OK())
		base := serveHTTP(project.Home)
		endpoint, header = base+"/mcp", "Authorization: Bearer "+token

		// The suite sends no token, so a proxy adds it and leaves Host and Origin alone.
		target, err := url.Parse(base)
		Expect(err).NotTo(HaveOccurred())
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.Transport = bearer{token, &http.Transport{}}
		withToken = httptest.NewServer(proxy)
		DeferCleanup(withToken.Close)
	})
	run := func(program string, args ...string) string {
		GinkgoHelper()
		cmd := project.Command(GinkgoT().Context(), args...)
		cmd.Path = rig.Path("e2e/harness/node_modules/.bin", program)
		return rig.Finish(cmd).OK()
	}

	DescribeTable("pass the conformance scenario", func(scenario string) {
		Expect(run("conformance", "server", "--url", withToken.URL+"/mcp", "--scenario", scenario)).To(MatchRegexp(`Passed: [1-9].*, 0 failed`))
	},
		Entry(nil, "server-initialize"), Entry(nil, "ping"), Entry(nil, "logging-set-level"), Entry(nil, "tools-list"),
		Entry(nil, "resources-list"), Entry(nil, "prompts-list"), Entry(nil, "server-sse-multiple-streams"), Entry(nil, "dns-rebinding-protection"),
	)

	DescribeTable("list and call the tools with the Inspector", func(target func() []string) {
		inspect := func(args ...string) string {
			return run("mcp-inspector", append(append([]string{"--cli"}, target()...), args...)...)
		}
		Expect(inspect("--method", "tools/list", "--strict")).To(ContainSubstring("browser_navigate"))
		Expect(inspect("--method", "tools/call", "--tool-name", "browser_evaluate", "--tool-arg", "expression=6*7")).To(ContainSubstring("42"))
		Expect(inspect("--method", "tools/call", "--tool-name", "browser_screenshot")).To(ContainSubstring(`"image"`))
	},
		Entry("over stdio", func() []string {
			return []string{rig.Binary("porthole"), "mcp", "-e", "PORTHOLE_HOME=" + project.Home.Dir}
		}),
		Entry("over HTTP", func() []string { return []string{endpoint, "--header", header} }),
	)
})
