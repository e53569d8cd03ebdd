// Package bundlers_test checks that errors point at the author's line, behind real bundlers and dev servers.
package bundlers_test

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

func TestMain(m *testing.M)     { rig.Main(m) }
func TestBundlers(t *testing.T) { rig.Run(t, "Bundlers") }

// compiling is how long a dev server may take over its first page.
const compiling = 3 * time.Minute

var (
	workspace *rig.Workspace
	agent     *rig.Agent
	// project is a copy of testdata. It lies beside node_modules, since Turbopack follows no link out of its root.
	project string
)

var _ = BeforeSuite(func() {
	workspace = rig.NewHome().Workspace()
	agent = workspace.Agent()
})

var _ = BeforeEach(func() {
	var err error
	project, err = os.MkdirTemp(rig.Path("e2e/bundlers"), "run-")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { Eventually(os.RemoveAll).WithArguments(project).Should(Succeed()) })
	Expect(os.CopyFS(project, os.DirFS("testdata"))).To(Succeed())
})

func command(program string, args ...string) *exec.Cmd {
	if program != "node" {
		program = rig.Path("e2e/bundlers/node_modules/.bin", program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = project, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + workspace.Home.Root, "NEXT_TELEMETRY_DISABLED=1"}
	return cmd
}

// serve starts a dev server, and returns its URL once it has compiled the page.
func serve(program string, args ...string) string {
	GinkgoHelper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	Expect(free.Close()).To(Succeed())
	_, port, _ := net.SplitHostPort(free.Addr().String())

	server := command(program, append(args, "--port", port)...)
	server.Stdout, server.Stderr, server.SysProcAttr = GinkgoWriter, GinkgoWriter, &syscall.SysProcAttr{Setpgid: true}
	server.WaitDelay = time.Second
	Expect(server.Start()).To(Succeed())
	DeferCleanup(func() {
		agent.Navigate("about:blank")
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL)
		_ = server.Wait()
	})
	url := "http://localhost:" + port + "/"
	Eventually(http.Head, compiling, 100*time.Millisecond).WithArguments(url).Should(HaveHTTPStatus(http.StatusOK))
	return url
}

func console() string { return agent.Do("browser_console", nil) }

// pointsAt raises an error, and expects its place. A script clicks, since an overlay may
// cover the button, and does so again if the dev server happens to reload the page.
func pointsAt(button, place string) {
	GinkgoHelper()
	agent.Do("browser_console", rig.Args{"clear": true})
	Eventually(func() string {
		agent.Call("browser_evaluate", rig.Args{"expression": `setTimeout(() => document.querySelector("` + button + `").click())`})
		return console()
	}).WithPolling(200 * time.Millisecond).Should(ContainSubstring(place))
}

func shows(text string) {
	GinkgoHelper()
	Eventually(agent.Snapshot, compiling, 100*time.Millisecond).Should(ContainSubstring(text))
}

// save writes a file until the page shows the text. A dev server that is still starting may miss a change.
func save(path, content, text string) {
	GinkgoHelper()
	Eventually(func() bool {
		content += "\n// Saved."
		Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
		return !agent.Call("browser_wait_for", rig.Args{"text": text, "timeout": 5000}).Failed
	}, compiling).Should(BeTrue(), "the page never showed %q", text)
}

var _ = DescribeTable("a dev server's errors, before and after a hot reload",
	func(rule, program string, args ...string) {
		agent.Navigate(serve(program, args...))
		shows("Ready")
		Eventually(console).Should(MatchRegexp(`\[(vite|HMR)\] connected`))
		pointsAt("#buy", "src/Cart.jsx:10  setOrder(data.order.id);")
		pointsAt("#refund", `src/Cart.jsx:15  JSON.parse("{broken");`)
		Expect(agent.Do("browser_inspect", rig.Args{"selector": ".order"})).To(MatchRegexp(rule + `  \.order \{ color`))

		cart := filepath.Join(project, "src/Cart.jsx")
		source, err := os.ReadFile(cart)
		Expect(err).NotTo(HaveOccurred())
		edited := strings.NewReplacer("First", "Second", "export default", "\n\n\nexport default").Replace(string(source))
		save(cart, edited, "Second edition")
		pointsAt("#buy", "src/Cart.jsx:13  setOrder(data.order.id);")
		pointsAt("#refund", `src/Cart.jsx:18  JSON.parse("{broken");`)
	},
	Entry("Vite", `src/cart\.css:5`, "vite", "dev"),
	Entry("Next.js with Turbopack", `src/cart\.css:5`, "next", "dev"),
	Entry("Next.js with webpack, which has no map for CSS", `layout\.css:\d+`, "next", "dev", "--webpack"),
)

var _ = It("skips React's frames in a minified Vite build", func() {
	rig.Finish(command("vite", "build")).OK()
	agent.Navigate(serve("vite", "preview"))
	shows("Ready")
	pointsAt("#buy", "  src/Cart.jsx:10  setOrder(data.order.id);")
})

var _ = DescribeTable("a webpack build's errors",
	func(mode, devtool, place string) {
		rig.Finish(command("node", "webpack.mjs", mode, devtool)).OK()
		dist := http.FileServer(http.Dir(filepath.Join(project, "dist")))
		site := rig.Serve(rig.Routes{"/": rig.Page(`<button>Total</button><script src=main.js></script>`), "/main.js": dist, "/main.js.map": dist})
		agent.Navigate(site.URL("/"))
		pointsAt("button", place)
	},
	Entry("minified, with a separate map", "production", "source-map", `  src/total.js:5  return createElement("b", null, cart.items.length);`),
	Entry("with a map in each eval", "development", "eval-source-map", `  src/total.js:5  return createElement("b", null, cart.items.length);`),
	Entry("with no map, which is said", "development", "eval", " as bundled  return "),
)
