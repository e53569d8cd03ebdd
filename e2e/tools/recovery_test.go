package tools_test

import (
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/proc"
	"porthole/e2e/internal/rig"
)

const stuck = "frozen|not respond|unresponsive|endless|busy"

var _ = Describe("Recovery", func() {
	var site *rig.Site

	BeforeEach(func() {
		site = visitSite(rig.Routes{
			"/":     rig.Page(`<button id=spin onclick="for (;;);">Spin</button>` + save),
			"/mute": rig.Mute(),
		})
	})

	worksAgain := func() {
		GinkgoHelper()
		agent.Click("#save")
		site.Hears("saved")
	}

	// freeze makes the page run the script once no call is watching it.
	freeze := func(script string) {
		GinkgoHelper()
		agent.Evaluate(`void setTimeout(() => { tell('freezing'); ` + script + ` }, 500)`)
		site.Hears("freezing")
	}

	It("names an endless loop in a click, and reload revives the tab", func() {
		Expect(agent.Call("browser_click", args{"selector": "#spin"}).Text).To(mentions(stuck))
		agent.Do("browser_reload", nil)
		worksAgain()
	})

	DescribeTable("navigates away from",
		func(script, host string) {
			freeze(script)
			agent.Navigate(site.URLAt(host, "/?again"))
			worksAgain()
		},
		Entry("an endless loop that restarts", `setInterval(() => { for (;;); }); for (;;);`, "localhost"),
		Entry("endless microtasks, to another site", `(function again() { queueMicrotask(again) })()`, "127.0.0.1"),
		Entry("endless alerts", `for (;;) alert('again')`, "localhost"),
	)

	It("lists, leaves and closes a frozen tab", func() {
		frozen := tabs(agent)[0]
		freeze(`for (;;);`)
		agent.Do("browser_new_tab", args{"url": site.URLAt("127.0.0.1", "/")})
		worksAgain()
		agent.Do("browser_close_tab", args{"id": frozen.ID})
		Expect(tabs(agent)).To(HaveLen(1))
	})

	It("works beside a cross-site frame that is frozen", func() {
		site.Handle("/advert", rig.Page(`<script>onload = () => setTimeout(() => { tell('freezing'); for (;;); })</script>`))
		agent.Evaluate(`void document.body.append(Object.assign(document.createElement('iframe'), {src: '` + site.URLAt("ads.localhost", "/advert") + `'}))`)
		site.Hears("freezing")
		agent.Click(agent.Ref("Save"))
		site.Hears("saved")
	})

	DescribeTable("a call that never ends blocks no other, and can be cancelled",
		func(tool string, given args) {
			endless := agent.Begin(tool, given)
			Consistently(endless.Done(), 100*time.Millisecond).ShouldNot(BeClosed())
			worksAgain()
			Expect(endless.Done()).NotTo(BeClosed())
			endless.Cancel()
			Expect(agent.Snapshot()).To(says("Save"))
		},
		Entry("a promise", "browser_evaluate", args{"expression": `new Promise(() => {})`}),
		Entry("a wait", "browser_wait_for", args{"text": "Never", "timeout": 50_000}),
	)

	It("does not click for a call that was cancelled", func() {
		waiting := agent.Begin("browser_click", args{"selector": "#later"})
		Consistently(waiting.Done(), 100*time.Millisecond).ShouldNot(BeClosed())
		waiting.Cancel()
		worksAgain()
		agent.Evaluate(`void (save.id = 'later')`)
		Consistently(site.Told, 200*time.Millisecond).Should(ConsistOf("saved"))
	})

	It("frees a tab from a cancelled expression that loops", func() {
		looping := agent.Begin("browser_evaluate", args{"expression": `tell('freezing'); for (;;);`})
		site.Hears("freezing")
		looping.Cancel()
		agent.Do("browser_reload", nil)
		worksAgain()
	})

	It("leaves a server that never answers", func() {
		mute := agent.Begin("browser_navigate", args{"url": site.URL("/mute")})
		Eventually(site.Requests).Should(ContainElement("GET /mute"))
		Expect(tabs(agent)).To(HaveLen(1))
		mute.Cancel()
		agent.Navigate(site.URL("/"))
		worksAgain()
	})

	It("says that a tab has crashed, and reload revives it", func() {
		renderers := proc.Matching(proc.Descendants(workspace.Home.HarnessPID()), "--type=renderer")
		Expect(renderers).NotTo(BeEmpty())
		for _, pid := range renderers {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended by itself
		}
		Eventually(func() string { return agent.Call("browser_snapshot", nil).Text }).Should(mentions("crash"))
		agent.Do("browser_reload", nil)
		worksAgain()
	})
})

var _ = It("A cross-site frame that a click freezes is named, and does not pass for empty", func() {
	site := visitSite(rig.Routes{
		"/":      rig.Page(`<iframe src="http://127.0.0.1:{{port}}/inner"></iframe>` + save),
		"/inner": rig.Page(`<button onclick="for (;;);">Pay</button>`),
	})
	Expect(agent.Fails("browser_click", args{"selector": "text=Pay"})).To(says("frame of the page is frozen"))
	Expect(agent.Fails("browser_wait_for", args{"text": "Pay", "gone": true, "timeout": 0})).To(says("does not answer"))
	agent.Do("browser_reload", nil)
	agent.Click("#save")
	hearsOnly(site, "saved")
})

var _ = It("A cross-site frame that waits long for its server is not called frozen", func() {
	visitSite(rig.Routes{
		"/":      rig.Page(`<iframe src="http://127.0.0.1:{{port}}/inner"></iframe>`),
		"/inner": rig.Page(`<form method=post action=/pay><button>Pay</button></form>`),
		"/pay":   rig.After(8*time.Second, rig.Page(`Paid`)),
	})
	agent.Do("browser_steps", args{"steps": []args{step("click", "button", ""), step("wait_for", "text=Paid", "")}})
})
