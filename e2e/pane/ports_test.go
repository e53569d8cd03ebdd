package pane_test

import (
	"context"
	"fmt"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

var _ = Describe("A port that a person names", func() {
	It("is the workspace machine's while one runs, so its agent never gains the host's", func() {
		workspace := rig.NewHome().Workspace()
		named, typed, listed := rig.ServePage("host"), rig.ServePage("host"), rig.ServePage("host")
		workspace.Write("index.html", "<h1>In the machine</h1>")
		script := fmt.Sprintf(`for port in %d %d %d; do
			python3 -u -m http.server $port --bind 127.0.0.1 2>>requests.$port | { read -r serving; touch serving.$port; cat >/dev/null; } &
		done; exec python3 /mnt/bromure-meta/bromure-browser-mcp.py`, named.Port, typed.Port, listed.Port)
		agent := rig.Connect(workspace.Command(context.Background(), "run", "--", "sh", "-c", script))
		for _, site := range []*rig.Site{named, typed, listed} {
			serving := workspace.Path(fmt.Sprint("serving.", site.Port))
			Eventually(serving).Should(BeAnExistingFile())
		}
		machineGot := func(site *rig.Site) func() string {
			return func() string { return workspace.Read(fmt.Sprint("requests.", site.Port)) }
		}
		Expect(agent.Navigate(named.URL("/"))).To(ContainSubstring("In the machine"))

		workspace.Set("ports", strconv.Itoa(listed.Port))
		agent.Evaluate(fmt.Sprintf("fetch(%q, {mode: 'no-cors'}).then(() => 0)", listed.URL("/?person")))
		Eventually(machineGot(listed)).Should(ContainSubstring("?person"))

		client := connect(workspace)
		client.send(api.PaneCommand{Show: &api.Show{Visible: true, Page: api.Size{Width: 640, Height: 480}, Scale: 1}})
		client.await(func(event api.PaneEvent) bool { return event.State != nil && event.State.Browser != nil })
		for _, site := range []*rig.Site{named, typed} {
			client.send(api.PaneCommand{Tab: &api.TabCommand{Action: api.TabNavigate, Typed: site.URL("/?person")}})
			Eventually(machineGot(site)).Should(ContainSubstring("?person"))
		}
		Expect([][]string{named.Requests(), typed.Requests(), listed.Requests()}).To(HaveEach(BeEmpty()))
	})
})
