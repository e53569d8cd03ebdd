package tools_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("Effects", func() {
	clickRunning := func(script string) string {
		visitSite(rig.Routes{
			"/": rig.Page(`<h1>Untouched heading</h1><p id=note>Draft note</p><p id=sheet hidden>Keyboard help</p>
				<form id=order><input aria-label=Email id=email required></form><button id=go onclick="` + script + `">Go</button>`),
			"/api/cart": rig.Respond(http.StatusUnprocessableEntity, "application/json", `{"error":"out_of_stock"}`+strings.Repeat(" padding", 5000)),
			"/api/cut":  http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
		})
		return agent.Click("#go")
	}

	DescribeTable("tell in a few lines of",
		func(script string, patterns ...string) {
			reply := clickRunning(script)
			for _, pattern := range patterns {
				Expect(reply).To(mentions(pattern))
			}
			Expect(reply).To(omits("Untouched heading"))
			Expect(len(reply)).To(BeNumerically("<", 4000))
		},
		Entry("nothing", ``, "not change"),
		Entry("new text", `note.textContent = 'Published note'`, "Published note"),
		Entry("something shown", `sheet.hidden = false`, "Keyboard help"),
		Entry("something removed", `note.remove()`, "Draft note|removed"),
		Entry("a new state", `ariaExpanded = true`, "expanded"),
		Entry("a value that a script set", `email.value = 'filled@example.test'`, "filled@example.test"),
		Entry("a form that refuses to be sent", `email.setCustomValidity('Use your work address'); order.requestSubmit()`, "Use your work address"),
		Entry("a new address", `history.pushState(0, '', '/orders/7')`, "/orders/7"),
		Entry("a scroll", `note.style.marginBottom = '5000px'; window.scrollTo(0, 900)`, "scrolled to x 0, y 900"),
		Entry("another program's address", `location = 'mailto:help@example.test'`, "mailto:help@example.test"),
		Entry("a thousand new rows", `note.innerHTML = Array.from({length: 1000}, (_, i) => '<p>Result ' + i).join('')`, "Result 0", "more|snapshot"),
		Entry("a failed request", `fetch('/api/cart', {method: 'PUT'})`, `PUT /api/cart.*422.*out_of_stock`),
		Entry("a request that broke off", `fetch('/api/cut').catch(() => {})`, `/api/cut`),
		Entry("an exception", `null.total`, "TypeError", "total"),
		Entry("a rejected promise", `Promise.reject(new RangeError('no such size'))`, "no such size"),
		Entry("a storm of one error", `for (let i = 0; i < 500; i++) setTimeout(() => null.total)`, "TypeError"),
	)

	It("tell of a new title, when that is all", func() {
		visit(`<title>Inbox</title><button onclick="document.title = '(1) Inbox'">Go</button>`)
		Expect(agent.Click("button")).To(says(`title is now "(1) Inbox"`))
	})

	It("tell of an alert that is given again", func() {
		visit(`<p id=why role=alert>Wrong password</p><button onclick="why.textContent = 'Wrong password'">Go</button>`)
		Expect(agent.Click("button")).To(says(`(Shown again: "Wrong password")`))
	})

	It("of a popup's loading open the first call on it", func() {
		visitSite(rig.Routes{"/": rig.Page(`<a href=/popup target=_blank>Pay</a>`), "/popup": rig.Page(`<script>startPayment()</script>`)})
		agent.Click("a")
		popup := tabAt("/popup").ID
		Eventually(func() string { return agent.Do("browser_snapshot", args{"tab": popup}) }).Should(says("startPayment"))
	})

	It("give new controls refs that work", func() {
		site := visit(`<button onclick="d.showModal()">Edit</button><dialog id=d aria-label="Edit order">` + save + `</dialog>`)
		reply := agent.Click("text=Edit")
		Expect(reply).To(says("Edit order"))
		agent.Click(rig.RefIn(reply, "Save"))
		hearsOnly(site, "saved")
	})

	It("include a change inside a cross-site frame", func() {
		visitSite(rig.Routes{
			"/":      rig.Page(`<iframe src="http://127.0.0.1:{{port}}/inner"></iframe>`),
			"/inner": rig.Page(`<button onclick="fetch('/pay').then(r => r.text()).then(text => this.after(text))">Pay</button>`),
			"/pay":   slowText("Card declined"),
		})
		Expect(agent.Click("text=Pay")).To(says("Card declined"))
	})

	It("of loading include the first script's errors", func() {
		site := rig.ServePage(`<script src=/missing.js></script><script>Promise.reject(new Error('no session')); startApp()</script>`)
		Expect(agent.Navigate(site.URL("/"))).To(says("/missing.js", "404", "no session", "startApp"))
	})

	It("leave a page's requests in the log after the next navigation", func() {
		site := visit(`<script>fetch('/early-call')</script>`)
		agent.Navigate(site.URLAt("127.0.0.1", "/elsewhere"))
		Expect(agent.Do("browser_network", args{"urlPattern": "early-call"})).To(says("/early-call", "404"))
	})
})
