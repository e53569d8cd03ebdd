package harness_test

import (
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// chromiumTicks sums the CPU time of a machine's Chromium processes.
func chromiumTicks(machine []process) (ticks int) {
	for _, p := range machine {
		if stat := p.stat(); stat != nil && strings.Contains(p.command(), "--type=") {
			user, _ := strconv.Atoi(stat[11])
			system, _ := strconv.Atoi(stat[12])
			ticks += user + system
		}
	}
	return ticks
}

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
			set(project, "suspend_after", "100ms")
			Consistently(browserOf(project), 400*time.Millisecond).Should(BeEquivalentTo("running"))
			call.Cancel()

			agent.Evaluate("window.kept = 'still here'; setInterval(() => { for (let i = 0; i < 1e7; i++); }, 20)")
			Eventually(browserOf(project)).Should(BeEquivalentTo("suspended"))
			machine := firstMachine(project.Home)
			Eventually(func(g Gomega) { // a process takes a moment to stop
				used := chromiumTicks(machine)
				g.Expect(used).To(BeNumerically(">", 0))
				g.Consistently(chromiumTicks, 400*time.Millisecond).WithArguments(machine).Should(Equal(used))
			}).Should(Succeed())

			Expect(agent.Evaluate("kept")).To(And(ContainSubstring("still here"), Not(ContainSubstring("is new"))))
		})

		It("outlasts the short limit for a connected agent, is then torn down, and the next reply says what was open", func() {
			machine := firstMachine(project.Home)
			set(project, "teardown_after", "1ms")
			Consistently(browserOf(project), 300*time.Millisecond).ShouldNot(BeEquivalentTo("none"))

			set(project, "unattended_teardown_after", "1ms")
			Eventually(browserOf(project)).Should(BeEquivalentTo("none"))
			Expect(living(machine)).To(BeEmpty())
			Expect(status(project.Home).Workspaces).To(ConsistOf(HaveField("Ports", BeEmpty())))

			set(project, "unattended_teardown_after", "1h")
			Expect(agent.Navigate(shop.URL("/account"))).To(And(
				HavePrefix("The browser is new"), ContainSubstring(shop.URL("/login?ada")), ContainSubstring("Signed out")))
			Expect(agent.Snapshot()).NotTo(ContainSubstring("is new"))
		})
	})

	Describe("that is killed", func() {
		killFirst := func(machine []process, wanted func(command string) bool) {
			GinkgoHelper()
			i := slices.IndexFunc(machine, func(p process) bool { return wanted(p.command()) })
			Expect(i).NotTo(Equal(-1))
			machine[i].kill()
		}

		DescribeTable("fails the call in flight, and the next call works and says what was lost", func(wanted func(command string) bool) {
			machine, call := firstMachine(project.Home), hang(agent, shop)
			killFirst(machine, wanted)
			call.Wait().Failure()
			Expect(agent.Navigate(shop.URL("/account"))).To(And(
				HavePrefix("The browser is new"), ContainSubstring("crashed"), ContainSubstring(shop.URL("/login?ada")), ContainSubstring("Signed out")))
			Eventually(living).WithArguments(machine).Should(BeEmpty())
		},
			Entry("in Chromium", func(command string) bool { return strings.Contains(command, "--remote-debugging-pipe") }),
			Entry("in the guest agent", func(command string) bool {
				return strings.Contains(command, "guest-agent") && !strings.Contains(command, "bwrap")
			}),
			Entry("as a machine", func(command string) bool { return strings.Contains(command, "bwrap") }),
		)

		It("in its renderer keeps its login, and navigating revives the tab", func() {
			call := hang(agent, shop)
			for _, p := range firstMachine(project.Home) {
				if strings.Contains(p.command(), "--type=renderer") {
					p.kill()
				}
			}
			Expect(call.Wait().Failure()).To(ContainSubstring("crash"))
			Expect(agent.Navigate(shop.URL("/account"))).To(ContainSubstring("Signed in as ada"))
		})

		It("with its harness leaves nothing behind, and agents and scripts go on and are told", func() {
			project.Run("call", "list_tabs").OK()
			harness, call := harnessOf(project.Home), hang(agent, shop)
			machines := harness.descendants()
			harness.kill()
			Expect(call.Wait().Failure()).To(ContainSubstring("may or may not have taken effect"))
			Eventually(living).WithArguments(machines).Should(BeEmpty())

			Expect(agent.Navigate(shop.URL("/account"))).To(And(HavePrefix("The browser is new"), ContainSubstring("Signed out")))
			Expect(project.Run("call", "list_tabs").OK()).To(HavePrefix("The browser is new"))
			Expect(shop.Told()).To(HaveLen(1), "the call in flight ran twice")
		})

		It("with its harness while suspended leaves nothing behind", func() {
			set(project, "suspend_after", "1ms")
			Eventually(browserOf(project)).Should(BeEquivalentTo("suspended"))
			machine := firstMachine(project.Home)
			harnessOf(project.Home).kill()
			Eventually(living).WithArguments(machine).Should(BeEmpty())
		})
	})
})
