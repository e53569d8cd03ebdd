package tools_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("porthole trace", func() {
	It("records nothing until asked, then reports a run that outlived its harness", func() {
		project := rig.NewHome().Workspace()
		site := rig.Serve(rig.Routes{
			"/": rig.Page(`<title>Shop</title><input type=password aria-label=Password id=p>
				<button onclick="console.log('<b>buying</b>'); fetch('/buy', {method: 'POST', body: 'password=' + p.value})">Buy</button>`),
			"/buy": rig.Respond(500, "application/json", `{"error":"price_missing"}`),
		})
		project.Run("call", "navigate", "url="+site.URL("/?unrecorded")).OK()
		Expect(project.Run("trace")).To(And(HaveField("Code", 1), HaveField("Stderr", says("porthole trace start"))))
		Expect(project.Path("porthole-trace.html")).NotTo(BeAnExistingFile())

		project.Run("trace", "start").OK()
		project.Run("call", "navigate", "url="+site.URL("/"), "fill", "selector=#p", "value=hunter2", "click", "selector=button", "screenshot").OK()
		Eventually(func() string { return project.Run("call", "network").OK() }).Should(says("500"))
		Expect(project.Run("call", "fill", "selector=#(", "value=hunter2").Code).To(Equal(1))
		project.Run("stop").OK()

		Expect(project.Run("trace", "-o", "run.html").OK()).To(says("1 failed"))
		recordings, _ := filepath.Glob(filepath.Join(project.Home.Dir, "traces", "*"))
		Expect(recordings).To(HaveLen(1))
		Expect(os.ReadFile(recordings[0])).To(omits("hunter2"))

		agent.Navigate(rig.Serve(rig.Routes{"/": rig.Respond(200, "text/html", project.Read("run.html"))}).URL("/"))
		Expect(agent.Do("browser_get_text", nil)).To(And(
			says("browser_click", "price_missing", "Failed requests", "[log] <b>buying</b>", "not a valid selector"), omits("hunter2")))
		Expect(agent.Evaluate(`'wide ' + document.images[0].naturalWidth`)).To(says("wide 1280"))

		project.Run("trace", "stop").OK()
		Expect(recordings[0]).NotTo(BeAnExistingFile())
	})
})
