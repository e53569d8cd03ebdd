package tools_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("Dialogs", func() {
	DescribeTable("stay open until the agent answers",
		func(script string, answer args, expected string) {
			site := visit(`<button onclick="const answer = ` + script + `; tell(answer); this.after('Answered')">Ask</button>`)
			Expect(agent.Click("button")).To(says("Discard the draft?", "browser_dialog"))
			Expect(site.Told()).To(BeEmpty())
			Expect(agent.Do("browser_dialog", answer)).To(says(`"Answered"`))
			hearsOnly(site, expected)
		},
		Entry("a confirm, accepted", `confirm('Discard the draft?')`, args{"accept": true}, "true"),
		Entry("a confirm, dismissed", `confirm('Discard the draft?')`, args{"accept": false}, "false"),
		Entry("a prompt, with text", `prompt('Discard the draft?', 'no')`, args{"accept": true, "text": "oui, ça"}, "oui, ça"),
		Entry("a prompt, with its default", `prompt('Discard the draft?', 'keep')`, args{"accept": true}, "keep"),
		Entry("a prompt, dismissed", `prompt('Discard the draft?')`, args{"accept": false}, "null"),
	)

	It("are named by every other call on that tab, which does nothing", func() {
		site := visit(`<button id=ask onclick="tell(confirm('Empty the bin?'))">Ask</button>` + save)
		agent.Click("#ask")
		Expect(agent.Fails("browser_click", args{"selector": "#save"})).To(says("Empty the bin?"))
		Expect(agent.Fails("browser_evaluate", args{"expression": "tell('ran')"})).To(says("Empty the bin?"))
		for _, tool := range []string{"browser_snapshot", "browser_screenshot", "browser_get_text"} {
			Expect(agent.Call(tool, nil).Text).To(says("Empty the bin?"), tool)
		}
		agent.Do("browser_dialog", args{"accept": true})
		hearsOnly(site, "true")
	})

	It("come one after another", func() {
		site := visit(`<button onclick="tell(confirm('Delete it?') && prompt('Type its name'))">Ask</button>`)
		agent.Click("button")
		Expect(agent.Do("browser_dialog", args{"accept": true})).To(says("Type its name"))
		agent.Do("browser_dialog", args{"accept": true, "text": "staging"})
		hearsOnly(site, "staging")
	})

	DescribeTable("hang no call, whatever opens them",
		func(html, tool string, given args) {
			site := visitSite(rig.Routes{
				"/":     rig.Page(`<script>const ask = () => tell(confirm('Go ahead?'))</script>` + html),
				"/asks": rig.Page(`<script>tell(confirm('Go ahead?'))</script>`),
			})
			Expect(agent.Call(tool, given).Text).To(says("Go ahead?"))
			agent.Do("browser_dialog", args{"accept": true})
			hearsOnly(site, "true")
		},
		Entry("a mouse button going down", `<button onmousedown="ask()">Ask</button>`, "browser_click", args{"selector": "button"}),
		Entry("a request's answer", `<button onclick="fetch('/').then(ask)">Ask</button>`, "browser_click", args{"selector": "button"}),
		Entry("a page that loads", `<a href=/asks>Next</a>`, "browser_click", args{"selector": "a"}),
		Entry("a changed select", `<select onchange="ask()"><option>a<option>b</select>`, "browser_fill", args{"selector": "select", "value": "b"}),
		Entry("a key", `<script>onkeydown = ask</script>`, "browser_press_key", args{"key": "Delete"}),
		Entry("an expression", ``, "browser_evaluate", args{"expression": "ask()"}),
	)

	It("dismisses alerts and reports them", func() {
		site := rig.ServePage(`<script>alert('First notice'); alert('Second notice')</script><button onclick="alert('Stored'); tell('went on')">Go</button>`)
		Expect(agent.Navigate(site.URL("/"))).To(says("First notice", "Second notice", `button "Go"`))
		Expect(agent.Click("button")).To(says("Stored"))
		site.Hears("went on")
	})

	It("says that there is none to answer", func() {
		Expect(agent.Fails("browser_dialog", args{"accept": true})).To(mentions("no .*(dialog|confirm|prompt)"))
	})

	It("lets the agent navigate away from an open one", func() {
		site := visitSite(rig.Routes{"/": rig.Page(`<button onclick="confirm('Sure?')">Ask</button>`), "/next": rig.Page(save)})
		agent.Click("button")
		agent.Navigate(site.URL("/next"))
		agent.Click("#save")
		site.Hears("saved")
	})

	DescribeTable("leaves a page that guards unsaved work when the agent asks to",
		func(leave func(*rig.Site)) {
			site := visitSite(rig.Routes{"/": rig.Page(`<h1>Start</h1>`), "/edit": rig.Page(`<input><a href=/>Home</a>
				<script>addEventListener('beforeunload', event => event.preventDefault()); onpagehide = () => tell('left')</script>`)})
			agent.Navigate(site.URL("/edit"))
			agent.Do("browser_type", args{"selector": "input", "text": "x"})
			leave(site)
			site.Hears("left")
		},
		Entry("by navigating to another site", func(site *rig.Site) { agent.Navigate(site.URLAt("127.0.0.1", "/")) }),
		Entry("by reloading", func(*rig.Site) { agent.Do("browser_reload", nil) }),
		Entry("by going back", func(*rig.Site) { agent.Do("browser_back", nil) }),
		Entry("by clicking a link", func(*rig.Site) {
			if strings.Contains(agent.Click("text=Home"), "browser_dialog") {
				agent.Do("browser_dialog", args{"accept": true})
			}
		}),
		Entry("by closing the tab", func(*rig.Site) { agent.Do("browser_close_tab", args{"id": tabs(agent)[0].ID}) }),
	)

	Describe("HTTP authentication", func() {
		var site *rig.Site
		BeforeEach(func() {
			site = rig.Serve(rig.Routes{
				"/": rig.Page(`<button onclick="fetch('/staging').then(answer => tell(answer.status))">Load</button>`),
				"/staging": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if user, password, _ := r.BasicAuth(); user == "ada" && password == "open-sesame" {
						rig.Page(`<h1>Staging area</h1>`).ServeHTTP(w, r)
						return
					}
					w.Header().Set("WWW-Authenticate", `Basic realm="Staging"`)
					http.Error(w, "Who is there?", http.StatusUnauthorized)
				}),
			})
		})

		It("is reported, and credentials in the URL pass it without being shown", func() {
			Expect(agent.Call("browser_navigate", args{"url": site.URL("/staging")}).Text).To(mentions("401|authenticat"))
			reply := agent.Navigate(strings.Replace(site.URL("/staging"), "//", "//ada:open-sesame@", 1))
			Expect(reply).To(says("Staging area"))
			Expect(reply + fmt.Sprint(tabs(agent))).To(omits("open-sesame"))
		})

		It("does not hang a page's request", func() {
			agent.Navigate(site.URL("/"))
			Expect(agent.Click("button")).To(mentions("401|authenticat"))
			site.Hears("401")
		})
	})

	DescribeTable("the browser's own prompts get an answer, and the page goes on",
		func(script string) {
			site := visit(`<button id=ask onclick="(async () => ` + script + `)().catch(() => {}).then(() => tell('settled'))">Ask</button>` + save)
			agent.Click("#ask")
			site.Hears("settled")
			agent.Click("#save")
			site.Hears("saved")
		},
		Entry("location", `new Promise(done => navigator.geolocation.getCurrentPosition(done, done))`),
		Entry("notifications", `Notification.requestPermission()`),
		Entry("the camera", `navigator.mediaDevices.getUserMedia({video: true})`),
		Entry("the clipboard", `navigator.clipboard.readText()`),
		Entry("printing", `print()`),
	)
})

var _ = Describe("A confirm that cuts in", func() {
	It("is said to have stopped the typing", func() {
		site := visit(`<form onsubmit="tell('sent'); return false"><input onkeydown="if (event.key == 'c') confirm('Sure?')"></form>`)
		Expect(agent.Fails("browser_type", args{"selector": "input", "text": "abcdef", "submit": true})).
			To(says("stopped after 3 of 6 characters", "Enter was not pressed", "Sure?"))
		agent.Do("browser_dialog", args{"accept": true})
		hearsOnly(site)
	})

	It("has the value read back once it is answered", func() {
		visit(`<select aria-label=Plan onchange="if (!confirm('Change?')) value = 'Free'"><option>Free<option>Pro</select>`)
		agent.Fill("select", "Pro")
		Expect(agent.Do("browser_dialog", args{"accept": false})).To(says(`combobox "Plan" since, to "Free"`))
	})

	It("in a popup is named in the opener, which is not called frozen", func() {
		site := visitSite(rig.Routes{
			"/":      rig.Page(`<button id=open onclick="window.open('/popup')">Open</button>` + save),
			"/popup": rig.Page(`<button onclick="confirm('Link the account?')">Link</button>`),
		})
		agent.Click("#open")
		popup := tabAt("/popup").ID
		agent.Do("browser_click", args{"selector": "button", "tab": popup})
		Expect(agent.Fails("browser_snapshot", nil)).To(And(says("held up", "Link the account?"), omits("frozen")))
		Expect(agent.Fails("browser_reload", nil)).To(says("held up"))
		Expect(agent.Fails("browser_dialog", args{"accept": true})).To(says("one is in tab"))
		agent.Do("browser_dialog", args{"accept": true, "tab": popup})
		agent.Click("#save")
		hearsOnly(site, "saved")
	})

	It("in a tab that the agent has left opens its next reply", func() {
		gate := make(chan struct{})
		visitSite(rig.Routes{
			"/":     rig.Page(`<script>new EventSource('/gate').onerror = ({target}) => { target.close(); confirm('Stay signed in?') }</script>`),
			"/gate": rig.Gated(gate, rig.Respond(200, "text/event-stream", "")),
		})
		agent.Do("browser_new_tab", nil)
		close(gate)
		Eventually(agent.Snapshot).Should(mentions(`In tab \d+: A dialog is open.*Stay signed in`))
		Expect(agent.Snapshot()).To(omits("Stay signed in"))
	})
})
