package apps_test

import (
	"image"
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("A React app on a Vite dev server", Ordered, ContinueOnFailure, func() {
	var (
		workspace *rig.Workspace
		backend   *rig.Site
		url       string
	)

	BeforeAll(func() {
		workspace = rig.NewHome().Workspace()
		workspace.Trace() // The TypeScript client is no agent of the rig's.
		backend = rig.Serve(rig.Routes{
			"/api/checkout": rig.Respond(http.StatusInternalServerError, "application/json", `{"error":"price_missing"}`),
		})
		url = startVite(workspace, "signup", backend)
	})

	It("is signed up for by the official TypeScript client, and takes a hot reload", func(ctx SpecContext) {
		client := exec.CommandContext(ctx, "node", rig.Path("e2e/apps/client.js"), rig.Binary("porthole"), url)
		client.Dir, client.Env, client.WaitDelay = workspace.Dir, workspace.Home.Env, time.Second
		Expect(rig.Finish(client).OK()).To(ContainSubstring("Good to see you"))
		Expect(backend.Told()).To(ConsistOf(MatchJSON(`{"email": "ada@example.test", "password": "correct horse"}`)))
		picture, _, err := image.Decode(strings.NewReader(workspace.Read("confirmation")))
		Expect(err).NotTo(HaveOccurred())
		Expect(picture.Bounds().Size()).To(Equal(image.Pt(1280, 720)))
	}, SpecTimeout(3*time.Minute))

	It("has its broken Buy button explained by the author's own line", func() {
		agent := workspace.Agent()
		agent.Navigate(url)
		for range 2 { // After the reload, the modules come from the cache.
			agent.WaitFor("Buy")
			reply := agent.Click("text=Buy")
			Expect(reply).To(MatchRegexp(`POST /api/checkout.*500.*price_missing`))
			Expect(reply).To(MatchRegexp(`src/Cart\.tsx:13\b.*setOrder\(data\.order\.id\)`))
			agent.Do("browser_reload", nil)
		}
	})
})
