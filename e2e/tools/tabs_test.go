package tools_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("Tabs", func() {
	var site *rig.Site

	BeforeEach(func() {
		site = visitSite(rig.Routes{
			"/first": rig.Page(`<title>First</title><button onclick="tell('first')">Go</button>`),
			"/other": rig.Page(`<title>Other</title><button onclick="tell('other')">Go</button>`),
			"/": rig.Page(`<a href=/other target=_blank>Help</a> <a href=/other>Plain</a>
				<form action=/other target=_blank><button>Preview</button></form>
				<button onclick="open('http://id.localhost:{{port}}/login', 'login', 'popup')">Connect</button>
				<button onclick="const w = window.open(); setTimeout(() => w.location = '/other', 30)">Receipt</button>
				<script>onmessage = event => { document.body.append('Hello ' + event.data); tell(event.data) }</script>` + save),
			"/login": rig.Page(`<button onclick="opener.postMessage('Ada', '*'); window.close()">Allow</button>`),
		})
	})

	It("opens, lists, addresses, activates and closes them", func() {
		agent.Navigate(site.URL("/first"))
		opened := agent.Do("browser_new_tab", args{"url": site.URL("/other")})
		first, other := tabAt("/first"), tabAt("/other")
		Expect(opened).To(And(says("Other"), mentions(fmt.Sprintf(`tab\W+%v\b`, other.ID))))
		Expect(tabs(agent)).To(Equal([]tab{{first.ID, "First", site.URL("/first"), false}, {other.ID, "Other", site.URL("/other"), true}}))

		agent.Do("browser_click", args{"selector": "button", "tab": first.ID})
		hearsOnly(site, "first")
		agent.Click("button")
		hearsOnly(site, "first", "other")

		agent.Do("browser_activate_tab", args{"id": first.ID})
		Expect(agent.Evaluate("document.title")).To(says("First"))
		agent.Do("browser_close_tab", args{"id": other.ID})
		Expect(tabs(agent)).To(ConsistOf(HaveField("Title", "First")))
		Expect(agent.Fails("browser_activate_tab", args{"id": other.ID})).To(says(fmt.Sprint(other.ID)))
	})

	It("goes on working after its only tab is closed", func() {
		agent.Do("browser_close_tab", args{"id": tabs(agent)[0].ID})
		agent.Navigate(site.URL("/first"))
		agent.Click("button")
		site.Hears("first")
	})

	It("never takes one tab's ref for an element of another", func() {
		ref := rig.RefIn(agent.Navigate(site.URL("/first")), "Go")
		agent.Do("browser_new_tab", args{"url": site.URL("/other")})
		Expect(agent.Fails("browser_click", args{"selector": ref})).To(says(ref))
		hearsOnly(site)
	})

	DescribeTable("mentions a tab that a click opened, and the opener still takes input",
		func(click args) {
			opener := tabs(agent)[0]
			Expect(agent.Do("browser_click", click)).To(mentions("tab"))
			agent.Do("browser_click", args{"selector": "button", "tab": tabAt("/other").ID})
			agent.Do("browser_click", args{"selector": "#save", "tab": opener.ID})
			hearsOnly(site, "other", "saved")
		},
		Entry("a link", args{"selector": "text=Help"}),
		Entry("a form", args{"selector": "text=Preview"}),
		Entry("a blank window that is sent on later", args{"selector": "text=Receipt"}),
		Entry("the middle button", args{"selector": "text=Plain", "button": "middle"}),
	)

	It("signs in through a cross-site popup that closes itself", func() {
		opener := tabs(agent)[0]
		Expect(agent.Click("text=Connect")).To(says("id.localhost", "/login"))
		agent.Do("browser_activate_tab", args{"id": tabAt("/login").ID})
		agent.Click("text=Allow")
		site.Hears("Ada")
		Eventually(func() []tab { return tabs(agent) }).Should(HaveLen(1))
		Expect(agent.Do("browser_snapshot", args{"tab": opener.ID})).To(says("Hello Ada"))
	})
})

var _ = It("A tab closes only after the click that came before", func() {
	site := visitSite(rig.Routes{"/": rig.Page(`<button onclick="fetch('/save')">Save</button>`), "/save": rig.Mute()})
	id := tabs(agent)[0].ID
	click := agent.Begin("browser_click", args{"selector": "button"})
	Eventually(site.Requests).Should(ContainElement("GET /save"))
	agent.Do("browser_close_tab", args{"id": id})
	Expect(click.Wait().Text).To(And(says("Still pending"), omits("closed")))
})
