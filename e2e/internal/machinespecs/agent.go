package machinespecs

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	_ "image/jpeg" // a screenshot's formats
	_ "image/png"
	"io"
	"strings"
	"syscall"
	"time"

	"github.com/BurntSushi/toml"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

const devServerURL = "http://" + lanIP + ":3000"

// connect starts an MCP server in a workspace's machine, as an agent there would.
func connect(in *rig.Workspace, command ...string) *rig.Agent {
	GinkgoHelper()
	return rig.Connect(in.Command(context.Background(), append([]string{"run", "--"}, command...)...))
}

// awaitBrowser claims a browser. An emulated one may take longer to boot than one call lasts.
func (s *story) awaitBrowser(agent *rig.Agent) string {
	GinkgoHelper()
	const wholeCall = 50 * time.Second
	for giveUp := time.Now().Add(s.patience); ; {
		began := time.Now()
		reply := agent.Call("browser_list_tabs", nil)
		if !reply.Failed || time.Since(began) < wholeCall || time.Now().After(giveUp) {
			return reply.OK()
		}
	}
}

// idleFor sets how long a browser runs unused.
func (s *story) idleFor(limit string) {
	GinkgoHelper()
	for _, setting := range []string{"suspend_after", "teardown_after", "unattended_teardown_after"} {
		s.project.Set(setting, limit)
	}
}

func (s *story) requests() string { return s.project.Read("requests.log") }

// registeredCommand returns the one command that each agent's configuration names.
func (s *story) registeredCommand() []string {
	GinkgoHelper()
	type server struct {
		Command string
		Args    []string
	}
	var command []string
	for file, decode := range map[string]func([]byte, any) error{
		".claude.json": json.Unmarshal, ".gemini/settings.json": json.Unmarshal, ".codex/config.toml": toml.Unmarshal,
	} {
		var config struct {
			Servers map[string]server `json:"mcpServers" toml:"mcp_servers"`
		}
		Expect(decode([]byte(s.shell(s.project, "cat ~/"+file).OK()), &config)).To(Succeed())
		command = append([]string{config.Servers["browser"].Command}, config.Servers["browser"].Args...)
		Expect(command).To(HaveExactElements("python3", shimPath), file)
	}
	return command
}

func (s *story) agentSpecs() {
	It("lets an agent there open its dev server by LAN IP, fill the form and take a screenshot", func() {
		agent := connect(s.project, s.registeredCommand()...)
		Expect(agent.Session.InitializeResult().Instructions).To(ContainSubstring(lanIP))
		s.awaitBrowser(agent)
		agent.Navigate(devServerURL)
		agent.Fill("label=Email", "ada@example.com")
		agent.Click("text=Join")
		agent.WaitFor("Welcome")
		Expect(s.requests()).To(ContainSubstring("POST email=ada%40example.com"))

		shot := agent.Call("browser_screenshot", rig.Args{"path": "welcome.png"})
		shot.OK()
		Expect(image.DecodeConfig(bytes.NewReader(shot.Image))).Error().NotTo(HaveOccurred())
		s.shell(s.project, "test -s welcome.png").OK()
		Expect(s.shell(s.project, "echo >>"+shimPath).Stderr).To(ContainSubstring("Read-only"))
	})

	It("takes that agent's localhost for the machine's, and never for the host's", func() {
		agent, onHost := connect(s.project, "python3", shimPath), rig.ServePage("the host's own")
		Expect(agent.Navigate("http://localhost:5173")).To(ContainSubstring("Sign up"))
		agent.Fails("browser_navigate", rig.Args{"url": onHost.URL("/")})
		Expect(onHost.Requests()).To(BeEmpty())
	})

	It("has no sight of the browser's profile, processes or DevTools", func() {
		s.shell(s.project, "test ! -e /var/lib/porthole/profile; ! grep -qa 'remote-debugging-pip[e]' /proc/[0-9]*/cmdline").OK()
		const curlCouldNotConnect = 7
		Expect(s.shell(s.project, "curl -sS 192.168.127.3:9222/json").Code).To(Equal(curlCouldNotConnect))
	})

	It("keeps that agent's tools across a dropped connection", func(ctx SpecContext) {
		s.project.Write("droppable_shim.py", droppableShim)
		cmd, said := s.project.Command(context.Background(), "run", "python3", "droppable_shim.py", shimPath), gbytes.NewBuffer()
		cmd.Stderr = io.MultiWriter(said, GinkgoWriter)
		agent := rig.Connect(cmd)
		before, err := agent.Session.ListTools(ctx, nil)
		Expect(err).NotTo(HaveOccurred())
		agent.Navigate(devServerURL)

		inFlight := agent.Begin("browser_evaluate", rig.Args{"expression": "fetch('/hang', {cache: 'no-store'})"})
		Eventually(s.requests, s.patience).Should(ContainSubstring("/hang"))
		Expect(cmd.Process.Signal(syscall.SIGUSR1)).To(Succeed())
		Expect(inFlight.Wait().Failure()).To(ContainSubstring("may or may not have taken effect"))
		Eventually(said, s.patience).Should(gbytes.Say("dropping " + s.shimFamily))

		Expect(agent.Session.ListTools(ctx, nil)).To(HaveField("Tools", Equal(before.Tools)))
		Expect(agent.Evaluate("document.title")).To(ContainSubstring("Sign up"))
		Expect(strings.Count(s.requests(), "/hang")).To(Equal(1))
	})

	It("keeps that agent's tools across a teardown, and the new browser has no trace of the last", func() {
		agent := connect(s.project, "python3", shimPath)
		agent.Navigate(devServerURL + "/before")
		agent.Evaluate("localStorage.note = document.cookie = 'member=ada; max-age=9999'; fetch('/member')")
		Expect(s.requests()).To(ContainSubstring("/member cookie=member=ada"))

		s.idleFor("1s")
		Eventually(s.project.BrowserState, s.patience, "200ms").Should(Equal(api.BrowserNone))
		s.idleFor("1h")

		Expect(s.awaitBrowser(agent)).To(ContainSubstring(devServerURL+"/before"), "the reply says what was open")
		agent.Navigate(devServerURL + "/new")
		Expect(s.requests()).To(ContainSubstring("/new cookie=None"))
		Expect(agent.Evaluate("'kept ' + localStorage.length")).To(ContainSubstring("kept 0"))
	})

	It("is out of a second workspace's reach", func() {
		other := s.project.Home.Workspace()
		agent := connect(other, "python3", shimPath)
		Expect(s.shell(other, "curl -sS "+devServerURL+"/intruder").Stderr).To(ContainSubstring("connect"))
		s.awaitBrowser(agent)
		agent.Fails("browser_navigate", rig.Args{"url": devServerURL + "/intruder"})
		Expect(s.requests()).NotTo(ContainSubstring("intruder"))
	})

	It("ends with the harness, and says so", func() {
		run := s.start(s.project, "sh", "-c", "echo ready; exec sleep 999")
		s.awaitOutput(run, "ready")
		s.project.Run("stop").OK()
		Expect(s.awaitStatus(run)).To(Equal(1))
		s.awaitOutput(run, "the machine ended before the command did")
	})
}
