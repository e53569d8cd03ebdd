package relay

import (
	"context"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

func showing(url string) OmegaMatcher { return ContainElement(HaveField("URLs", ContainElement(url))) }

func app() rig.Routes {
	return rig.Routes{
		"/": rig.Page(`<h1>Remote app</h1>
			<input type="file" onchange="files[0].text().then(tell)">
			<a href="/report">Report</a>`),
		"/report": rig.Attachment("report.csv", "a,b"),
		"/ping":   rig.Respond(200, "text/plain", "pong"),
	}
}

var _ = Describe("A remote agent", Ordered, ContinueOnFailure, func() {
	var (
		local   *laptop
		devbox  *remoteHost
		relay   *gexec.Session
		project *rig.Workspace
		agent   *rig.Agent
		site    *rig.Site
	)
	BeforeAll(func() {
		local = newLaptop()
		devbox = local.addHost("devbox")
		relay = local.relayTo(devbox)
		project = devbox.Workspace()
		agent = devbox.agentIn(project)
		site = devbox.serve(app())
	})
	BeforeEach(func() {
		devbox.plugIn()
		Expect(agent.Navigate(site.URL("/"))).To(ContainSubstring("Remote app"))
	})

	It("opens its own dev server in the local browser", func() {
		Expect(local.Home.Status().Workspaces).To(And(showing(site.URL("/")), ConsistOf(HaveField("Name", "ssh:devbox"))))
		Expect(devbox.Home.Status().Workspaces).To(HaveEach(HaveField("Browser", api.BrowserNone)))
		Expect(project.Run("call", "browser_navigate", `{"url":"`+site.URLAt("192.168.127.2", "/")+`"}`).OK()).To(ContainSubstring("Remote app"))
	})

	It("uploads from and downloads to its own folder", func() {
		project.Write("notes.txt", "remote notes")
		agent.Do("browser_upload", rig.Args{"selector": "input", "paths": []string{"notes.txt"}})
		site.Hears("remote notes")
		agent.Click("text=Report")
		agent.Do("browser_download", rig.Args{"name": "report.csv", "path": "out/report.csv"})
		Expect(project.Read("out/report.csv")).To(Equal("a,b"))
		agent.Do("browser_screenshot", rig.Args{"path": "shot.png"})
		Expect(project.Read("shot.png")).To(HavePrefix("\x89PNG"))
	})

	It("reaches no port and no file of the local computer", func() {
		database := rig.ServePage("private")
		agent.Fails("browser_navigate", rig.Args{"url": database.URL("/")})
		Expect(database.Requests()).To(BeEmpty())

		agent.Navigate(site.URL("/"))
		secret := local.Workspace().Write("secret.txt", "local secret")
		Expect(agent.Fails("browser_upload", rig.Args{"selector": "input", "paths": []string{secret}})).To(ContainSubstring("outside"))
		agent.Fails("browser_screenshot", rig.Args{"path": filepath.Join(local.Root, "shot.png")})
		Expect(filepath.Join(local.Root, "shot.png")).NotTo(BeAnExistingFile())
	})

	It("cannot change its settings, which a person on the local computer can", func() {
		// Both namespaces lack a route, so even an allowed address leads nowhere.
		refusal := func() string { return agent.Fails("browser_navigate", rig.Args{"url": "http://10.0.0.5:8000/"}) }
		project.Run("settings", "set", "allow", "10.0.0.5").OK()
		Expect(refusal()).To(ContainSubstring("porthole settings --workspace ssh:devbox set allow '10.0.0.5:8000'"))
		local.Run("settings", "--workspace", "ssh:devbox", "set", "allow", "10.0.0.5:8000").OK()
		Expect(refusal()).NotTo(ContainSubstring("set allow"))
	})

	It("opens no TCP port on either side", func() {
		Expect(listeningPorts()).To(HaveLen(1), "only sshd's")
		devbox.inside(func() { Expect(listeningPorts()).To(ConsistOf(ContainSubstring(":%d ", site.Port))) })
	})

	It("is served through the shim too, where localhost is the remote workspace machine", func() {
		project.Write("index.html", "<h1>In the machine</h1>")
		const script = `python3 -u -m http.server 8000 --bind 127.0.0.1 2>/dev/null | { read -r serving; touch serving; cat >/dev/null; } &
			exec python3 /mnt/bromure-meta/bromure-browser-mcp.py`
		var shim *rig.Agent
		devbox.inside(func() { shim = rig.Connect(project.Command(context.Background(), "run", "--", "sh", "-c", script)) })
		Eventually(project.Path).WithArguments("serving").Should(BeAnExistingFile())
		Expect(shim.Navigate("http://localhost:8000/")).To(ContainSubstring("In the machine"))
		Expect(local.Home.Status().Workspaces).To(showing("http://localhost:8000/"))

		onHost := devbox.serve(app())
		shim.Fails("browser_navigate", rig.Args{"url": onHost.URL("/")})
		Expect(onHost.Requests()).To(BeEmpty())
	})

	It("ends the call in flight at a cut, and goes on with the same page once the relay is back", func() {
		waiting := agent.Begin("browser_evaluate", rig.Args{"expression": `window.kept = "still here"; tell("waiting"); new Promise(() => {})`})
		site.Hears("waiting")
		devbox.unplug()
		Expect(waiting.Wait().Failure()).To(ContainSubstring("cut during this call"))
		Eventually(relay).Should(gbytes.Say("Reconnecting: ssh cannot reach devbox"))

		next := agent.Begin("browser_evaluate", rig.Args{"expression": `fetch("/ping").then(r => r.text()).then(text => text + " " + kept)`})
		devbox.plugIn()
		Expect(next.Wait().OK()).To(ContainSubstring("pong still here"))
	})

	It("outlasts a killed local harness, and is told that the browser is new", func() {
		Expect(syscall.Kill(local.Home.Status().PID, syscall.SIGKILL)).To(Succeed())
		Eventually(relay).Should(gbytes.Say("(?s)The local harness has ended.*%s", connected))
		Expect(agent.Navigate(site.URL("/"))).To(And(ContainSubstring("The browser is new"), ContainSubstring("Remote app")))
	})
})

var _ = Describe("porthole relay", func() {
	It("replaces the active relay, and both say so", func() {
		local := newLaptop()
		first, second := local.addHost("first"), local.addHost("second")
		old := local.relayTo(first)
		replacing := local.relayTo(second)
		Expect(replacing.Out.Contents()).To(ContainSubstring("Replaced the relay to first."))
		Eventually(old).Should(gexec.Exit(1))
		Expect(old.Err).To(gbytes.Say("the relay to first was replaced by a relay to second"))
		Expect(first.Home.Status().Relayed).To(BeFalse())

		again := local.relayTo(second)
		Expect(again.Out.Contents()).To(ContainSubstring("Replaced the relay to second."))
		Eventually(replacing).Should(gexec.Exit(1))
		site := second.serve(app())
		second.agentIn(second.Workspace()).Navigate(site.URL("/"))
		Expect(local.Home.Status().Workspaces).To(showing(site.URL("/")))
	})

	It("takes over an agent that is already running, and hands it back at Ctrl-C", func() {
		local := newLaptop()
		devbox := local.addHost("devbox")
		agent, site := devbox.agentIn(devbox.Workspace()), devbox.serve(app())
		relay := local.relayTo(devbox)
		agent.Navigate(site.URL("/"))
		Expect(local.Home.Status().Workspaces).To(showing(site.URL("/")))

		pressControlC(relay)
		Eventually(relay).Should(gexec.Exit(0))
		Expect(agent.Navigate(site.URL("/"))).To(ContainSubstring("the relay has ended"))
		Expect(devbox.Home.Status().Workspaces).To(showing(site.URL("/")))
	})

	It("does not carry the calls of the remote host's HTTP tokens", func() {
		local := newLaptop()
		devbox := local.addHost("devbox")
		token := strings.TrimSpace(devbox.Run("token", "create", "ci").OK())
		site := devbox.serve(app())
		var server *gexec.Session
		var err error
		devbox.inside(func() {
			server, err = gexec.Start(devbox.Command(context.Background(), "serve", "--http", "127.0.0.1:5831"), GinkgoWriter, GinkgoWriter)
		})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { Eventually(server.Terminate()).Should(gexec.Exit()) })
		Eventually(server.Err).Should(gbytes.Say("http://127.0.0.1:5831"))
		local.relayTo(devbox)

		agent := rig.ConnectTransport(&mcp.StreamableClientTransport{
			Endpoint: "http://127.0.0.1:5831/mcp", HTTPClient: &http.Client{Transport: tokenClient{devbox, token}}, MaxRetries: -1,
		})
		Expect(agent.Fails("browser_navigate", rig.Args{"url": site.URL("/")})).To(ContainSubstring("http:ci"))
		Expect(site.Requests()).To(BeEmpty())
		Expect(local.Status().Workspaces).To(HaveEach(HaveField("Agents", 0)))
	})

	It("takes ~ in the remote program for the remote home", func() {
		local := newLaptop()
		devbox := local.addHost("devbox")
		local.relayTo(devbox, "--remote-program", "~/tools/porthole")
		Expect(devbox.Home.Status().Relayed).To(BeTrue())
	})

	It("names what is wrong with a host, and leaves the active relay alone", func() {
		local := newLaptop()
		devbox := local.addHost("devbox")
		relay := local.relayTo(devbox)
		Expect(local.Run("relay", "devbxo")).To(And(HaveField("Code", 1), HaveField("Stderr", ContainSubstring("ssh cannot reach devbxo"))))
		Expect(local.Run("relay", "devbox", "--remote-program", "/no such/porthole").Stderr).To(ContainSubstring("install it there"))
		Expect(local.Run("relay").Code).To(Equal(2))
		Expect(relay).NotTo(gexec.Exit())
	})
})
