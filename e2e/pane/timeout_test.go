package pane_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

// unansweredPick begins before the first spec, so that its minute passes while the others run.
var unansweredPick struct {
	call      *rig.Underway
	workspace *rig.Workspace
	agent     *rig.Agent
}

func beginUnansweredPick() {
	workspace := rig.NewHome().Workspace()
	agent := workspace.Agent()
	agent.Navigate(rig.ServePage(`<button>Buy</button>`).URL("/"))
	unansweredPick.workspace, unansweredPick.agent = workspace, agent
	unansweredPick.call = agent.Begin("browser_pick_element", nil)
}

// Ginkgo runs Serial specs last.
var _ = Describe("A pick that nobody answers", Serial, func() {
	It("times out in plain words, and leaves the page to the agent", func() {
		Expect(unansweredPick.call.Wait().OK()).To(MatchRegexp(`(?i)nobody|no element|timed out|did not click`))
		client := connect(unansweredPick.workspace)
		client.send(api.PaneCommand{Show: &api.Show{Visible: true, Page: api.Size{Width: 640, Height: 400}, Scale: 1}})
		shown := client.await(func(event api.PaneEvent) bool { return event.State != nil && event.State.Browser != nil })
		Expect(picking(shown)).To(BeFalse())
		unansweredPick.agent.Click("text=Buy")
	})
})
