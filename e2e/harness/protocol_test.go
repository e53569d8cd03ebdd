package harness_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// wire is `porthole mcp` with no client library in the way.
type wire struct {
	in    io.WriteCloser
	lines chan string
}

func openWire(project *rig.Workspace) *wire {
	GinkgoHelper()
	cmd := project.Command(GinkgoT().Context(), "mcp")
	in, err := cmd.StdinPipe()
	Expect(err).NotTo(HaveOccurred())
	out, err := cmd.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(cmd.Start()).To(Succeed())
	w := &wire{in: in, lines: make(chan string, 100)}
	go func() {
		defer close(w.lines)
		for scanner := bufio.NewScanner(out); scanner.Scan(); {
			w.lines <- scanner.Text()
		}
		_ = cmd.Wait()
	}()
	Expect(w.ask(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"wire","version":"1"}}}`)).
		To(And(ContainSubstring(`"protocolVersion":"2025-03-26"`), ContainSubstring("192.168.127.2")))
	w.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

func (w *wire) send(line string) {
	GinkgoHelper()
	Expect(fmt.Fprintln(w.in, line)).Error().NotTo(HaveOccurred())
}

func (w *wire) next() (line string) {
	GinkgoHelper()
	Eventually(w.lines).Should(Receive(&line))
	return line
}

func (w *wire) ask(line string) string {
	GinkgoHelper()
	w.send(line)
	return w.next()
}

func callLine(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

var _ = Describe("porthole mcp", Ordered, ContinueOnFailure, func() {
	var project *rig.Workspace
	BeforeAll(func() { project = rig.NewHome().Workspace() })

	It("names the cause of bad input, and goes on working", func() {
		w := openWire(project)
		for _, bad := range [][2]string{
			{"not json", "not JSON"},
			{`[]`, "not a JSON object"},
			{`{"id":1,"method":"ping"}`, `"id":1,"error"`},
			{`{"jsonrpc":"2.0","id":1,"method":"tools/lisp"}`, "-32601"},
			{`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, "params"},
			{callLine(1, "browser_evaluate", `{"expression":"`+strings.Repeat("1", 17<<20)+`"}`), `"id":1,"error".*larger than 16 MiB`},
			{callLine(1, "browser_teleport", `{}`), "unknown tool.*browser_teleport"},
			{callLine(1, "browser_navigate", `{"adress":"x"}`), "adress.*url"},
			{callLine(1, "browser_navigate", `{"url":{}}`), "url"},
			{callLine(1, "browser_navigate", `[1]`), "object"},
			{callLine(1, "browser_navigate", `{"url":"file:///etc/passwd"}`), "http"},
			{callLine(1, "browser_click", `{"selector":"a[["}`), "selector"},
			{callLine(1, "browser_evaluate", `{"expression":"1 +* 2"}`), "SyntaxError"},
		} {
			Expect(w.ask(bad[0])).To(And(MatchRegexp(bad[1]), MatchRegexp(`"error":|"isError":true`)))
			Expect(w.ask(callLine(2, "browser_evaluate", `{"expression":"6*7"}`))).To(MatchRegexp(`"id":2,"result".*42`))
		}
	})

	It("answers a batch, which MCP 2025-03-26 allows, with one line", func() {
		batch := "[" + callLine(1, "browser_evaluate", `{"expression":"6*7"}`) + `,{"jsonrpc":"2.0","id":2,"method":"ping"}]`
		var replies []struct{ ID int }
		Expect(json.Unmarshal([]byte(openWire(project).ask(batch)), &replies)).To(Succeed())
		Expect(replies).To(ConsistOf(HaveField("ID", 1), HaveField("ID", 2)))
	})

	It("runs calls in the order in which they were sent, and answers them all before it exits", func() {
		site, w := rig.ServePage("<script>seen = []</script>"), openWire(project.Home.Workspace())
		lines, want := []string{callLine(100, "browser_navigate", `{"url":"`+site.URL("/")+`"}`)}, []string{}
		for i := range 40 {
			lines = append(lines, callLine(i+1, "browser_evaluate", fmt.Sprintf(`{"expression":"seen.push(%d) == 40 && tell(seen)"}`, i)))
			want = append(want, fmt.Sprint(i))
		}
		w.send(strings.Join(lines, "\n"))
		Expect(w.in.Close()).To(Succeed())
		for range lines {
			Expect(w.next()).NotTo(ContainSubstring("rror"))
		}
		Eventually(w.lines).Should(BeClosed())
		site.Hears(strings.Join(want, ","))
	})

	It("frees the browser when a call is cancelled or its client is killed", func() {
		site, project := rig.ServePage(""), rig.NewHome().Workspace()
		project.Set("suspend_after", "100ms")
		cmd := project.Command(GinkgoT().Context(), "mcp")
		agent := rig.Connect(cmd)
		agent.Navigate(site.URL("/"))

		hang(agent, site).Cancel()
		Eventually(project.BrowserState).Should(BeEquivalentTo("suspended"))
		hang(agent, site)
		Expect(cmd.Process.Kill()).To(Succeed())
		Eventually(project.BrowserState).Should(BeEquivalentTo("suspended"))
		Expect(project.Home.Status().Workspaces).To(ConsistOf(HaveField("Agents", 0)))
	})

	Describe("started in /", func() {
		save := rig.Args{"path": "shot.png"}
		connect := func(version string, root string, flags ...string) *rig.Agent {
			cmd := project.Command(GinkgoT().Context(), append([]string{"mcp"}, flags...)...)
			cmd.Dir = "/"
			client := mcp.NewClient(&mcp.Implementation{Name: "desktop", Version: "1"}, nil)
			if root != "" {
				client.AddRoots(&mcp.Root{URI: (&url.URL{Scheme: "file", Path: root}).String()}) //nolint:staticcheck // desktop clients still offer roots
			}
			session, err := client.Connect(GinkgoT().Context(), &mcp.CommandTransport{Command: cmd}, &mcp.ClientSessionOptions{ProtocolVersion: version})
			Expect(err).NotTo(HaveOccurred())
			agent := &rig.Agent{Session: session, Limit: 2 * rig.Patience}
			DeferCleanup(agent.Close)
			return agent
		}

		DescribeTable("takes the client's first root as the workspace", func(version string) {
			folder := project.Path("a root é")
			project.Write("a root é/shot.png", "")
			agent := connect(version, folder)
			agent.Do("browser_screenshot", save)
			Expect(project.Read("a root é/shot.png")).To(HavePrefix("\x89PNG"))
		}, Entry("asking in a request", "2025-06-18"), Entry("asking in a result", "2026-07-28"))

		It("browses without a root, and refuses the file tools until --workspace names a folder", func() {
			agent := connect("2025-06-18", "")
			Expect(agent.Evaluate("6*7")).To(ContainSubstring("42"))
			Expect(agent.Fails("browser_screenshot", save)).To(ContainSubstring("--workspace"))

			connect("2025-06-18", "", "--workspace", project.Dir).Do("browser_screenshot", save)
			Expect(project.Read("shot.png")).To(HavePrefix("\x89PNG"))
		})
	})
})
