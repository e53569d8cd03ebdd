package tools_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

const lateOpening = "Since the last reply:"

// A new worker runs only once the harness has let it, and so has heard what the page said before.
const tellOnceHeard = `await fetch('/'); new Worker(URL.createObjectURL(new Blob(['postMessage(0); close()']))).onmessage = () => tell('ran')`

// visitLate opens a page whose script runs when the returned function is called, which returns once it has.
func visitLate(html, script string) (release func()) {
	GinkgoHelper()
	gate := make(chan struct{})
	site := visitSite(rig.Routes{
		"/":     rig.Page(html + `<script>new EventSource('/gate').onerror = async ({target}) => { target.close(); ` + script + `; ` + tellOnceHeard + ` }</script>`),
		"/gate": rig.Gated(gate, rig.Respond(http.StatusOK, "text/event-stream", "")),
	})
	return func() {
		close(gate)
		site.Hears("ran")
	}
}

var _ = Describe("A change that comes late", func() {
	const page, decline = `<p id=state>Paying</p>` + save, `state.textContent = 'Card declined'`

	DescribeTable("opens the next reply, once, of",
		func(tool string, given args) {
			release := visitLate(page, decline)
			agent.Click("#save")
			release()
			Expect(agent.Do(tool, given)).To(says(lateOpening + "\n+ \"Card declined\"\n- \"Paying\""))
			Expect(agent.Do(tool, given)).To(omits(lateOpening))
		},
		Entry("an action", "browser_click", args{"selector": "#save"}),
		Entry("a script", "browser_evaluate", args{"expression": "1"}),
		Entry("a log", "browser_console", nil),
		Entry("a screenshot", "browser_screenshot", nil),
		Entry("a navigation", "browser_navigate", args{"url": "about:blank"}),
	)

	It("is not put down to the next action, even when it is only a field's value", func() {
		release := visitLate(`<input id=code aria-label=Code>`+save, `code.value = 'X7'`)
		release()
		Expect(agent.Click("#save")).To(MatchRegexp(`(?s)Since the last reply:.*"X7".*Clicked.*did not change`))
	})

	It("includes a new address", func() {
		release := visitLate(page, `history.pushState(0, '', '/login')`)
		release()
		Expect(agent.Snapshot()).To(mentions(`The URL is now \S+/login`))
	})

	It("includes what a new frame shows", func() {
		release := visitLate(page, `const frame = document.createElement('iframe'); frame.srcdoc = '<h1>Verify card</h1>'; document.body.append(frame)`)
		release()
		Eventually(func() string { return agent.Do("browser_console", nil) }).Should(says(`+ h1 "Verify card"`))
	})

	It("outlasts a call that is cancelled", func() {
		release := visitLate(page, decline)
		release()
		waiting := agent.Begin("browser_wait_for", args{"text": "Never", "timeout": 50_000})
		Consistently(waiting.Done(), 100*time.Millisecond).ShouldNot(BeClosed())
		waiting.Cancel()
		Eventually(func() string { return agent.Do("browser_console", nil) }).Should(says("Card declined"))
	})

	It("is no news to the script that made it", func() {
		visit(page)
		agent.Evaluate(decline)
		Expect(agent.Evaluate(`'plain'`)).To(omits(lateOpening))
	})
})

var _ = Describe("What shows only for a moment", func() {
	const flash = `<script>const flash = (show, hide) => { show(); return fetch('/slow').then(hide) }</script><p id=count>0</p>`
	click := func(html, script string) string {
		visitSite(rig.Routes{"/": rig.Page(flash + html + `<button id=go onclick="` + script + `">Copy</button>`), "/slow": slowText("")})
		return agent.Click("#go")
	}

	It("is told when it is all that happened", func() {
		Expect(click(``, `flash(() => go.textContent = 'Copied', () => go.textContent = 'Copy')`)).
			To(And(says(`(Shown for a moment: button "Copied")`), omits("not change")))
	})

	DescribeTable("is told beside other changes when it is",
		func(html, script string) {
			Expect(click(html, `count.textContent++; `+script)).To(says(`+ "1"`, `(Shown for a moment: "Quota exceeded")`))
		},
		Entry("a floating toast", `<div id=toast style="position:fixed" hidden>Quota exceeded</div>`,
			`flash(() => toast.hidden = false, () => toast.hidden = true)`),
		Entry("announced", `<div id=live aria-live=polite></div>`,
			`flash(() => live.innerHTML = '<p>Quota exceeded', () => live.innerHTML = '')`),
	)

	It("is left out when it was a step on the way", func() {
		Expect(click(`<p id=state role=status></p>`, `flash(() => state.textContent = 'Saving', () => state.textContent = 'Saved')`)).
			To(And(says("Saved"), omits("Saving")))
	})

	It("is told when it came and went between two calls", func() {
		release := visitLate(`<p id=toast role=alert></p>`,
			`toast.textContent = 'Session ends soon'; await new Promise(done => setTimeout(done, 100)); toast.textContent = ''`)
		release()
		Expect(agent.Snapshot()).To(says(lateOpening, `(Shown for a moment: "Session ends soon")`))
	})
})

var _ = It("Another agent's visit to a tab takes no news from the agent that works in it", func() {
	release := visitLate(`<p id=state>Paying</p><button onclick="this.after('Refunded')">Refund</button>`, `state.textContent = 'Card declined'`)
	visitor, mine := workspace.Agent(), tabs(agent)[0].ID
	release()
	visitor.Do("browser_snapshot", args{"tab": mine})
	Expect(visitor.Do("browser_click", args{"selector": "button", "tab": mine})).To(says(`+ "Refunded"`))
	Expect(agent.Do("browser_console", nil)).To(says(lateOpening, `+ "Card declined"`, `+ "Refunded"`))
})
