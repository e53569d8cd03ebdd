// Package pane_test drives the pane as a person does, in a second Chromium,
// while an agent drives the browser that the pane shows.
package pane_test

import (
	"bufio"
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
func TestPane(t *testing.T) { rig.Run(t, "Pane") }

// outer is the person's own browser.
var outer context.Context

var _ = BeforeSuite(func() {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.NoSandbox,
		chromedp.Flag("disable-features", "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	DeferCleanup(func() { stopAllocator() })
	ctx, stop := chromedp.NewContext(allocator)
	DeferCleanup(func() { stop() })
	outer = ctx
	Expect(chromedp.Do(outer)).To(Succeed())
	beginUnansweredPick()
})

// shell is a running `porthole pane --print-url`.
type shell struct {
	URL string
	cmd *exec.Cmd
}

func startShell(workspace *rig.Workspace) *shell {
	GinkgoHelper()
	s := &shell{cmd: workspace.Command(context.Background(), "pane", "--print-url")}
	s.cmd.Stderr = GinkgoWriter
	output, err := s.cmd.StdoutPipe()
	Expect(err).NotTo(HaveOccurred())
	Expect(s.cmd.Start()).To(Succeed())
	DeferCleanup(s.Kill)
	line, err := bufio.NewReader(output).ReadString('\n')
	Expect(err).NotTo(HaveOccurred())
	s.URL = strings.TrimSpace(line)
	return s
}

func (s *shell) Kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// scene is a workspace with an agent, and a person who watches the page that the agent has opened.
type scene struct {
	workspace *rig.Workspace
	agent     *rig.Agent
	site      *rig.Site
	shell     *shell
	person    *person
}

// placed lets a fixture put elements where a spec can click them: class "at" with a top and a left.
const placed = `<style>body{margin:0} .at{position:absolute;box-sizing:border-box;margin:0;width:200px;height:40px}</style>`

func watch(html string, options ...option) *scene {
	GinkgoHelper()
	return watchSite(rig.ServePage(placed+html), options...)
}

func watchSite(site *rig.Site, options ...option) *scene {
	GinkgoHelper()
	s := &scene{workspace: rig.NewHome().Workspace(), site: site}
	s.agent = s.workspace.Agent()
	s.shell = startShell(s.workspace)
	s.person = arrive(s.shell.URL, options...)
	s.agent.Navigate(site.URL("/"))
	Eventually(s.person.Address).Should(Equal(site.URL("/")))
	s.awaitFit()
	return s
}

// awaitFit waits until the page has the size of the pane's room, and its picture has arrived.
func (s *scene) awaitFit() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		room := read[string](s.person, `(e => e.clientWidth + "x" + e.clientHeight)(document.querySelector(".picture"))`)
		g.Expect(s.viewport()).To(Equal(room))
		g.Expect(read[string](s.person, `(c => c.width / devicePixelRatio + "x" + c.height / devicePixelRatio)(document.querySelector(".picture canvas"))`)).To(Equal(room))
	}).Should(Succeed())
}

func (s *scene) viewport() string {
	GinkgoHelper()
	return s.ask(`innerWidth + "x" + innerHeight`)
}

// ask evaluates an expression in the agent's page, and returns the first line of the reply that is no late effect.
func (s *scene) ask(expression string) string {
	GinkgoHelper()
	_, rest, _ := strings.Cut(s.agent.Evaluate(`"«" + (`+expression+`) + "»"`), "«")
	value, _, _ := strings.Cut(rest, "»")
	return value
}
