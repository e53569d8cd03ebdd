package pane_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

const tellsClicks = `<script>for (const type of ["pointerdown", "mousedown", "mouseup", "click"]) addEventListener(type, () => tell(type), true)</script>`

var _ = Describe("Beside the agent", func() {
	It("highlights and picks in the page, a shadow root and a cross-site frame, and no click reaches the page", func() {
		s := watchSite(rig.Serve(rig.Routes{
			"/": rig.Page(placed + tellsClicks + `<button class="at" style="top:100px" id="plain">Plain</button>
				<div class="at" style="top:200px"><template shadowrootmode="open"><button style="width:100%;height:100%">Shadowed</button></template></div>
				<iframe class="at" style="top:300px;left:50px;border:0" src="http://127.0.0.1:{{port}}/frame"></iframe>`),
			"/frame": rig.Page(placed + tellsClicks + `<button class="at">Framed</button>`),
		}))
		highlight := func() string {
			return read[string](s.person, `(e => e.hidden ? "" : e.offsetLeft + "," + e.offsetTop)(document.querySelector(".highlight"))`)
		}
		for _, target := range []struct {
			text      string
			left, top float64
		}{{"Plain", 0, 100}, {"Shadowed", 0, 200}, {"Framed", 50, 300}} {
			pick := s.agent.Begin("browser_pick_element", nil)
			Eventually(s.person.Text).Should(MatchRegexp(`Click an element\s+\d+ s`))
			x, y := s.person.Page(target.left+20, target.top+20)
			s.person.MoveTo(x, y)
			Eventually(highlight).Should(Equal(fmt.Sprint(target.left, ",", target.top)))
			s.person.Photograph("pick")
			s.person.DoubleClickAt(x, y)
			Expect(pick.Wait().OK()).To(ContainSubstring(target.text))
			s.person.Misses("button", "Cancel")
		}

		pick := s.agent.Begin("browser_pick_element", nil)
		s.person.Finds("button", "Cancel")
		countdown := func() string { return read[string](s.person, `document.querySelector(".countdown").innerText`) }
		Eventually(countdown).ShouldNot(Equal(countdown()))
		s.person.Press("Escape")
		Expect(pick.Wait().OK()).To(MatchRegexp(`(?i)cancel|escape`))
		Expect(s.site.Told()).To(BeEmpty())

		s.person.ClickAt(s.person.Page(20, 120))
		s.site.Hears("click")
	})

	It("shows the agent's question until Done, even over a closed browser", func() {
		s := watch(redPage)
		asked := s.agent.Begin("browser_ask_human", rig.Args{"message": "Please <i>sign in</i>."})
		s.person.Reads("Please <i>sign in</i>.")
		s.person.Photograph("question")
		s.person.Click("button", "Toggle browser")
		s.person.Click("button", "Show Browser")
		Expect(asked.Done()).NotTo(BeClosed())
		s.person.Click("button", "Done")
		asked.Wait().OK()
		s.person.Misses("button", "Done")
	})

	It("marks the agent's clicks, lists its calls without their secrets, and refuses it after Take over", func() {
		s := watch(`<button class="at" style="left:100px;top:100px" onclick="tell('clicked')">Buy</button><input id="pin" type="password">`)
		s.agent.Fill("#pin", "hunter2")
		s.agent.Click("text=Buy")
		mark := `(e => e ? e.offsetLeft + "," + e.offsetTop : "")(document.querySelector(".agent-mark"))`
		Eventually(read[string]).WithArguments(s.person, mark).Should(Equal("200,120"))
		Eventually(s.person.Text).Should(MatchRegexp(`(?i)fill\s+#pin\s+click\s+text=Buy`))
		Expect(read[string](s.person, "document.body.innerHTML")).NotTo(ContainSubstring("hunter2"))

		takenOver := func() bool { return read[bool](s.person, `document.querySelector(".toolbar .switch").checked`) }
		s.person.Click("switch", "Take over")
		Eventually(takenOver).Should(BeTrue())
		Expect(s.agent.Fails("browser_click", rig.Args{"selector": "text=Buy"})).To(ContainSubstring("taken over"))
		s.person.Click("switch", "Take over")
		Eventually(takenOver).Should(BeFalse())
		s.agent.Click("text=Buy")
		Eventually(s.site.Told).Should(Equal([]string{"clicked", "clicked"}))
	})

	It("changes the viewport only between actions", func() {
		s := watch(redPage)
		gate := make(chan struct{})
		s.site.Handle("/gate", rig.Gated(gate, rig.Page("")))
		running := s.agent.Begin("browser_evaluate", rig.Args{"expression": `fetch("/gate").then(() => "width " + innerWidth)`})
		Eventually(s.site.Requests).Should(ContainElement("GET /gate"))
		s.person.dragDivider(100)
		// The harness takes a pane's messages in order, so it has the new size once it has this one.
		s.person.Press("Alt+,")
		s.person.Click("switch", "Allow uploads")
		Eventually(read[int]).WithArguments(s.person, `document.querySelectorAll("dialog :checked").length`).Should(Equal(1))
		close(gate)
		Expect(running.Wait().OK()).To(ContainSubstring("width 640"))
		Eventually(s.viewport).Should(HavePrefix("540x"))
	})
})
