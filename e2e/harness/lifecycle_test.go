package harness_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/proc"
	"porthole/e2e/internal/rig"
)

var _ = Describe("A browser", func() {
	var (
		project *rig.Workspace
		agent   *rig.Agent
		shop    *rig.Site
	)
	BeforeEach(func() {
		project, shop = rig.NewHome().Workspace(), newShop()
		agent = project.Agent()
		agent.Navigate(shop.URL("/login?ada"))
	})

	Describe("that is idle", func() {
		It("is suspended, uses no CPU, and resumes with its page; never during a call", func() {
			call := hang(agent, shop)
			project.Set("suspend_after", "100ms")
			Consistently(project.BrowserState, 400*time.Millisecond).Should(BeEquivalentTo("running"))
			call.Cancel()

			agent.Evaluate("window.kept = 'still here'; setInterval(() => { for (let i = 0; i < 1e7; i++); }, 20)")
			Eventually(project.BrowserState).Should(BeEquivalentTo("suspended"))
			chromium := proc.Matching(firstMachine(project.Home), "--type=")
			Eventually(func(g Gomega) { // a process takes a moment to stop
				used := proc.CPU(chromium...)
				g.Expect(used).To(BeNumerically(">", 0))
				g.Consistently(func() time.Duration { return proc.CPU(chromium...) }, 400*time.Millisecond).Should(Equal(used))
			}).Should(Succeed())

			Expect(agent.Evaluate("kept")).To(And(ContainSubstring("still here"), Not(ContainSubstring("is new"))))
		})

		It("outlasts the short limit for a connected agent, is then torn down, and the next reply says what was open", func() {
			machine := firstMachine(project.Home)
			project.Set("teardown_after", "1ms")
			Consistently(project.BrowserState, 300*time.Millisecond).ShouldNot(BeEquivalentTo("none"))

			project.Set("unattended_teardown_after", "1ms")
			Eventually(project.BrowserState).Should(BeEquivalentTo("none"))
			Expect(living(machine)).To(BeEmpty())
			Expect(project.Home.Status().Workspaces).To(ConsistOf(HaveField("Ports", BeEmpty())))

			project.Set("unattended_teardown_after", "1h")
			Expect(agent.Navigate(shop.URL("/account"))).To(And(
				HavePrefix("The browser is new"), ContainSubstring(shop.URL("/login?ada")), ContainSubstring("Signed out")))
			Expect(agent.Snapshot()).NotTo(ContainSubstring("is new"))
		})
	})

	Describe("that is killed", func() {
		DescribeTable("fails the call in flight, and the next call works and says what was lost", func(victim func(machine []int) int) {
			machine, call := firstMachine(project.Home), hang(agent, shop)
			kill(victim(machine))
			call.Wait().Failure()
			Expect(agent.Navigate(shop.URL("/account"))).To(And(
				HavePrefix("The browser is new"), ContainSubstring("crashed"), ContainSubstring(shop.URL("/login?ada")), ContainSubstring("Signed out")))
			Eventually(living).WithArguments(machine).Should(BeEmpty())
		},
			Entry("in Chromium", func(machine []int) int { return proc.Matching(machine, "--remote-debugging-pipe")[0] }),
			Entry("in the guest agent", func(machine []int) int {
				wrappers := proc.Matching(machine, "bwrap")
				return machine[slices.IndexFunc(machine, func(pid int) bool { return !slices.Contains(wrappers, pid) })]
			}),
			Entry("as a machine", func(machine []int) int { return machine[0] }),
		)

		It("in its renderer keeps its login, and navigating revives the tab", func() {
			call := hang(agent, shop)
			kill(proc.Matching(firstMachine(project.Home), "--type=renderer")...)
			Expect(call.Wait().Failure()).To(ContainSubstring("crash"))
			Expect(agent.Navigate(shop.URL("/account"))).To(ContainSubstring("Signed in as ada"))
		})

		It("in its zygote, so that no renderer can start, is replaced rather than called crashed for ever", func() {
			call := hang(agent, shop)
			machine := firstMachine(project.Home)
			unsandboxed := proc.Matching(machine, "--no-zygote-sandbox")
			kill(slices.DeleteFunc(proc.Matching(machine, "--type=zygote"), func(pid int) bool { return slices.Contains(unsandboxed, pid) })...)
			call.Wait().Failure()
			var replies string
			for range 3 {
				replies += agent.Call("browser_navigate", rig.Args{"url": shop.URL("/account")}).Text
			}
			Expect(replies).To(And(ContainSubstring("The browser is new"), ContainSubstring("Signed out")))
		})

		It("with its harness leaves nothing behind, and agents and scripts go on and are told", func() {
			project.Run("call", "list_tabs").OK()
			harness, call := project.Home.HarnessPID(), hang(agent, shop)
			machines := proc.Descendants(harness)
			kill(harness)
			Expect(call.Wait().Failure()).To(ContainSubstring("may or may not have taken effect"))
			Eventually(living).WithArguments(machines).Should(BeEmpty())

			Expect(agent.Navigate(shop.URL("/account"))).To(And(HavePrefix("The browser is new"), ContainSubstring("Signed out")))
			Expect(project.Run("call", "evaluate", "expression=6*7")).To(And(
				HaveField("Stdout", "42\n"), HaveField("Stderr", HavePrefix("The browser is new")), HaveField("Code", 0)))
			Expect(shop.Told()).To(HaveLen(1), "the call in flight ran twice")
		})

		It("with its harness while suspended leaves nothing behind", func() {
			project.Set("suspend_after", "1ms")
			Eventually(project.BrowserState).Should(BeEquivalentTo("suspended"))
			machine := firstMachine(project.Home)
			kill(project.Home.HarnessPID())
			Eventually(living).WithArguments(machine).Should(BeEmpty())
		})
	})
})
