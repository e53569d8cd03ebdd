package pane_test

import (
	"path/filepath"
	"regexp"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

const redPage = `<title>Red</title><body style="background:#f00">`

func (p *person) browserWidth() float64 { return p.Finds("region", "Browser").Width }

func (p *person) dragDivider(by float64) {
	x, y := p.Finds("separator", "Browser width").middle()
	p.Drag(x, y, by, 0)
}

var _ = Describe("The window", func() {
	It("is revealed by a tool call, but never after the person has closed it", func() {
		site, workspace := rig.ServePage(redPage), rig.NewHome().Workspace()
		agent, person := workspace.Agent(), arrive(startShell(workspace).URL)
		person.Reads("shares this computer’s kernel")
		person.Misses("image", "Browser view")

		agent.Navigate(site.URL("/"))
		Eventually(person.Pixel).WithArguments(50, 50).Should(Equal("red"))
		Expect(person.browserWidth()).To(BeEquivalentTo(640))
		Expect(person.Focused()).To(Equal("Terminal input"), "the agent must not move the keyboard")

		person.Click("button", "Toggle browser")
		person.Misses("image", "Browser view")
		agent.Evaluate(`document.body.style.background = "#00f"`)
		person.Reads("Evaluate")
		person.Misses("image", "Browser view")

		person.Press("Control+Alt+b")
		Eventually(person.Pixel).WithArguments(50, 50).Should(Equal("blue"))
	})

	It("starts no browser until it is opened, and keeps a used terminal with no agent and no shell", func() {
		workspace := rig.NewHome().Workspace()
		shell := startShell(workspace)
		person := arrive(shell.URL)
		person.Run("x=4;echo k$x")
		person.Reads("k4")
		Expect(workspace.Run("status", "--json").OK()).To(MatchRegexp(`"browser":\s*"none"`))

		shell.Kill()
		time.Sleep(6 * time.Second) // An unused harness exits after 5 s, and asking for its status would count as use.
		person = arrive(startShell(workspace).URL)
		person.Reads("k4")

		person.Click("button", "Toggle browser")
		person.Visit(rig.ServePage(redPage).URL("/"))
		Eventually(person.Pixel).WithArguments(50, 50).Should(Equal("red"))
	})

	It("remembers for each workspace that it was closed, until the harness restarts", func() {
		s := watch(redPage)
		s.person.Click("button", "Toggle browser")
		s.person.Misses("image", "Browser view")
		other := s.workspace.Home.Workspace()
		other.Run("call", "browser_list_tabs").OK()
		s.person.Click("button", filepath.Base(other.Dir))
		s.person.Finds("image", "Browser view")
		s.person.Click("button", filepath.Base(s.workspace.Dir))
		s.person.Misses("image", "Browser view")

		s.agent.Close()
		s.workspace.Run("stop").OK()
		s.workspace.Run("call", "browser_list_tabs").OK()
		s.person.Finds("image", "Browser view")
	})

	It("keeps the split between 380 and 1400, leaves the terminal 240, and closes below the minimum", func() {
		s := watch(redPage, screen(2000, 500, 1))
		s.person.dragDivider(-1000)
		Expect(s.person.browserWidth()).To(BeEquivalentTo(1400))

		screen(1200, 500, 1)(s.person)
		Eventually(s.person.browserWidth).Should(BeEquivalentTo(760))
		Expect(s.person.Finds("region", "Terminal").Width).To(BeEquivalentTo(240))

		s.person.dragDivider(390)
		Expect(s.person.browserWidth()).To(BeEquivalentTo(380))
		Eventually(s.viewport).Should(Equal("380x408"))

		s.person.dragDivider(100)
		s.person.Misses("image", "Browser view")
		s.person.Click("button", "Toggle browser")
		Expect(s.person.browserWidth()).To(BeEquivalentTo(380))
	})

	It("gives each workspace its own terminal and browser, and copies the IP", func() {
		s := watch(redPage)
		s.person.Run("touch a")
		Eventually(s.workspace.Path).WithArguments("a").Should(BeAnExistingFile())
		s.person.Click("button", "Copy IP address 192.168.127.2")
		Eventually(s.person.Clipboard).Should(Equal("192.168.127.2"))

		other := s.workspace.Home.Workspace()
		other.Agent().Navigate(rig.ServePage(`<body style="background:#00f">`).URL("/"))
		s.person.Click("button", filepath.Base(other.Dir))
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("blue"))
		Eventually(s.person.Text).ShouldNot(ContainSubstring("touch a"))
		s.person.Run("stty size >b")
		Eventually(other.Path).WithArguments("b").Should(BeAnExistingFile())
		rows := read[string](s.person, `"" + document.querySelector(".xterm-rows").children.length`)
		Eventually(other.Read).WithArguments("b").Should(HavePrefix(rows + " "))
	})

	It("loses nothing when the shell is killed, and reattaches after a restart of the harness", func() {
		s := watch(redPage)
		s.agent.Evaluate(`document.body.style.background = "#0f0"`)
		s.person.Run("x=4;echo k$x")
		s.person.Reads("k4")

		s.shell.Kill()
		person := arrive(startShell(s.workspace).URL)
		Eventually(person.Pixel).WithArguments(50, 50).Should(Equal("green"))
		person.Reads("k4")
		person.Run("echo m$x")
		person.Reads("m4")

		s.agent.Close()
		s.workspace.Run("stop").OK()
		person.Reads("Porthole is not running")
		person.Click("button", "Start")
		person.Misses("button", "Start")
		s.workspace.Agent().Navigate(s.site.URL("/"))
		Eventually(person.Pixel).WithArguments(50, 50).Should(Equal("red"))
	})

	It("shows one browser in two panes at once, and takes input from both", func() {
		s := watch(`<body style="height:100vh" onclick="this.style.background = ['#0f0', '#00f'][window.n = (window.n ?? -1) + 1]">`)
		second := arrive(s.shell.URL)
		second.ClickAt(second.Page(50, 50))
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("green"))
		s.person.ClickAt(s.person.Page(50, 50))
		Eventually(second.Pixel).WithArguments(50, 50).Should(Equal("blue"))
	})

	It("works by keyboard alone, and shows its keys", func() {
		s := watch(redPage)
		for _, next := range []any{HavePrefix("Keyboard input for the page"), ContainSubstring("project"), Equal("Take over"), Equal("Terminal input")} {
			s.person.Press("F6")
			Expect(s.person.Focused()).To(next.(OmegaMatcher))
		}
		s.person.Press("F6", "Alt+l", "Shift+Tab", "Shift+Tab")
		Expect(s.person.Focused()).To(Equal("Browser width"))
		s.person.Press("ArrowLeft")
		Expect(s.person.browserWidth()).To(BeEquivalentTo(660))

		for _, node := range call(s.person, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{}).Nodes {
			if !node.Ignored && regexp.MustCompile("button|textbox|switch|image|separator").Match(node.Role.Value) {
				Expect(string(node.Name.Value)).NotTo(Equal(`""`), "a %s has no name", node.Role.Value)
			}
		}

		s.person.Click("button", "More")
		s.person.Press("End", "Enter")
		s.person.Finds("dialog", "Keyboard shortcuts")
		Expect(s.person.Text()).To(MatchRegexp(`New tab\s+Alt\+T`))
	})

	It("uses Command in the Mac's window, and leaves Command-Q to a page that has the keyboard", func() {
		s := watch(`<script>onkeydown = e => tell((e.ctrlKey ? "Control+" : "") + e.key)</script>`, inMacWindow)
		lastAsked := func() string { return read[string](s.person, "hostMessages.at(-1) ?? ''") }
		s.person.ClickAt(s.person.Page(50, 50))
		Expect(lastAsked()).To(Equal("capture"))
		s.person.Press("Meta+q", "Meta+Tab")
		s.site.Hears("Control+q", "Control+Tab")

		s.person.Click("region", "Terminal")
		Expect(lastAsked()).To(Equal("release"))
		s.person.Press("Meta+t")
		s.person.Finds("button", "Close "+s.ask("location.host"))
		s.person.Press("Control+Meta+b")
		s.person.Misses("image", "Browser view")
	})
})
