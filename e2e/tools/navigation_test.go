package tools_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("Navigation", func() {
	It("gives the title, the final URL, the status and the page", func() {
		site := rig.Serve(rig.Routes{
			"/old":   http.RedirectHandler("/older", http.StatusMovedPermanently),
			"/older": http.RedirectHandler("/new?from=old", http.StatusFound),
			"/new":   rig.Page(`<title>Moved house</title><h1>New address</h1>` + save),
		})
		reply := agent.Navigate(site.URL("/old"))
		Expect(reply).To(says("Moved house", site.URL("/new?from=old"), `h1 "New address"`))
		Expect(reply).To(MatchRegexp(`\b200\b`))
		agent.Click(rig.RefIn(reply, "Save"))
		site.Hears("saved")
	})

	It("keeps the page in its reply to 4,000 bytes, and says how to go on", func() {
		reply := agent.Navigate(rig.ServePage(strings.Repeat("<p>A paragraph of some length, one of very many.", 500)).URL("/"))
		Expect(len(reply)).To(BeNumerically("<", 4500))
		Expect(reply).To(mentions("offset|browser_snapshot"))
	})

	DescribeTable("reports an HTTP error status",
		func(status int, body string) {
			site := rig.Serve(rig.Routes{"/": rig.Respond(status, "text/html", body)})
			Expect(agent.Call("browser_navigate", args{"url": site.URL("/")}).Text).To(MatchRegexp(`\b%d\b`, status))
		},
		Entry("behind a friendly page", http.StatusNotFound, "<h1>All is well</h1>"),
		Entry("with no body", http.StatusBadGateway, ""),
	)

	DescribeTable("follows a page that sends the browser on",
		func(html string) {
			site := rig.Serve(rig.Routes{"/": rig.Page(html), "/login": rig.Page(`<h1>Please sign in</h1>`)})
			Expect(agent.Navigate(site.URL("/"))).To(says("/login", "Please sign in"))
		},
		Entry("while it is parsed", `<script>location.replace('/login')</script>`),
		Entry("once it has loaded", `<body onload="location.href = '/login'">`),
		Entry("by a meta refresh", `<meta http-equiv=refresh content="0;url=/login">`),
	)

	DescribeTable("takes an address as people type it",
		func(format string) {
			site := rig.ServePage(`<script>tell(location.protocol)</script>`)
			agent.Navigate(fmt.Sprintf(format, site.Port))
			site.Hears("http:")
		},
		Entry(nil, "localhost:%d"),
		Entry(nil, "127.0.0.1:%d/?a=b c"),
		Entry(nil, "[::1]:%d"),
		Entry(nil, "shop.localhost:%d/"),
		Entry(nil, "  HTTP://LocalHost:%d/\n"),
	)

	It("gives any other bare host https", func() {
		Expect(agent.Fails("browser_navigate", args{"url": "nowhere.invalid/docs"})).To(says("https://nowhere.invalid/docs"))
	})

	It("opens a data URL", func() {
		Expect(agent.Navigate("data:text/html,<h1>Inline page</h1>")).To(says(`h1 "Inline page"`))
	})

	DescribeTable("refuses every other scheme, and stays where it is",
		func(url string) {
			site := visit(`<h1>Still here</h1>`)
			Expect(agent.Fails("browser_navigate", args{"url": url})).To(mentions("https"))
			Expect(agent.Snapshot()).To(says("Still here"))
			hearsOnly(site)
		},
		Entry(nil, "file:///etc/passwd"),
		Entry(nil, " FILE:/etc/passwd"),
		Entry(nil, "view-source:file:///etc/passwd"),
		Entry(nil, "chrome://version"),
		Entry(nil, "about:version"),
		Entry(nil, "javascript:tell('ran')"),
	)

	It("says that nothing listens on a port", func() {
		site := rig.Serve(nil)
		site.Close()
		Expect(agent.Fails("browser_navigate", args{"url": site.URL("/")})).To(And(says(fmt.Sprint(site.Port)), mentions("refused|listen")))
	})

	It("says that redirects go round in a circle", func() {
		site := rig.Serve(rig.Routes{"/": http.RedirectHandler("/", http.StatusFound)})
		Expect(agent.Fails("browser_navigate", args{"url": site.URL("/")})).To(mentions("redirect"))
	})

	It("does not claim to have left for an answer without content", func() {
		site := visitSite(rig.Routes{"/": rig.Page(`<h1>Origin</h1>`), "/ping": rig.Respond(http.StatusNoContent, "text/plain", "")})
		Expect(agent.Call("browser_navigate", args{"url": site.URL("/ping")}).Text).To(mentions(`\b204\b|no content`))
		Expect(agent.Snapshot()).To(says("Origin"))
	})

	It("moves to a fragment of the same page", func() {
		site := visit(`<h2 id=faq>Questions</h2><script>tell('loaded'); onhashchange = () => tell(location.hash)</script>`)
		Expect(agent.Navigate(site.URL("/#faq"))).To(says("#faq"))
		hearsOnly(site, "loaded", "#faq")
	})

	It("accepts the workspace's self-signed certificate, and says so", func() {
		site := rig.ServeTLS(rig.Routes{"/": rig.Page(`<script>tell(isSecureContext)</script>`)})
		Expect(agent.Navigate(site.URL("/"))).To(mentions("certificate"))
		site.Hears("true")
	})

	Describe("history", func() {
		var site *rig.Site
		BeforeEach(func() {
			site = visitSite(rig.Routes{
				"/":    rig.Page(`<title>One</title><h1>Page one</h1><script>onpageshow = () => tell('one')</script>` + save),
				"/two": rig.Page(`<title>Two</title><h1>Page two</h1>`),
			})
		})

		DescribeTable("goes back to a page that works, and forward again",
			func(host string) {
				agent.Navigate(site.URLAt(host, "/two"))
				back := agent.Do("browser_back", nil)
				Expect(back).To(says(site.URL("/"), "Page one"))
				agent.Click(rig.RefIn(back, "Save"))
				site.Hears("one", "one", "saved")
				Expect(agent.Do("browser_forward", nil)).To(says("/two", "Page two"))
			},
			Entry("on one site", "localhost"),
			Entry("across sites", "127.0.0.1"),
		)

		It("goes back through an app's own history", func() {
			agent.Evaluate(`onpopstate = () => { document.querySelector('h1').textContent = 'Popped' }; history.pushState(1, '', '/deep')`)
			Expect(agent.Do("browser_back", nil)).To(MatchRegexp(`:\d+/ \(HTTP 200\)\nh1 "Popped"`))
		})

		It("says that there is nothing to go forward to", func() {
			Expect(agent.Fails("browser_forward", nil)).To(mentions("no |nothing"))
		})

		It("reloads what the server has now", func() {
			site.Handle("/", rig.Page(`<h1>Edited</h1>`))
			Expect(agent.Do("browser_reload", nil)).To(says("Edited"))
		})
	})

	Describe("ports", func() {
		var api, app *rig.Site
		BeforeEach(func() {
			api = rig.Serve(rig.Routes{"/orders": rig.WithHeader("Access-Control-Allow-Origin", "*", rig.Page("[]"))})
			app = rig.ServePage(fmt.Sprintf(`<a href=%[1]q>Orders</a><img src=%[1]q><iframe src=%[1]q></iframe>
				<button onclick="fetch('%[1]s').then(() => tell('reached'), () => tell('refused'))">Load</button>`, api.URL("/orders")))
		})

		It("keeps a page from a port that nobody named, and gives the step that opens it", func() {
			agent.Navigate(app.URL("/"))
			Expect(agent.Click("text=Load")).To(says(fmt.Sprint(api.Port), "ports"))
			app.Hears("refused")
			Expect(agent.Call("browser_click", args{"selector": "text=Orders"}).Text).To(says(fmt.Sprint(api.Port), "ports"))
			Expect(api.Requests()).To(BeEmpty())
		})

		It("does not forward a port for a redirect", func() {
			app.Handle("/out", http.RedirectHandler(api.URL("/orders"), http.StatusFound))
			Expect(agent.Fails("browser_navigate", args{"url": app.URL("/out")})).To(says(fmt.Sprint(api.Port), "ports"))
			Expect(api.Requests()).To(BeEmpty())
		})

		It("forwards the ports that the agent names", func() {
			agent.Do("browser_navigate", args{"url": app.URL("/"), "ports": []int{api.Port}})
			agent.Click("text=Load")
			app.Hears("reached")
		})
	})
})

var _ = Describe("An address with a fragment", func() {
	It("is loaded again when the tab is at it", func() {
		site := rig.ServePage(`Old build`)
		agent.Navigate(site.URL("/#/orders"))
		site.Handle("/", rig.Page(`New build`))
		Expect(agent.Navigate(site.URL("/#/users"))).To(says("Only the fragment", "Old build"))
		Expect(agent.Navigate(site.URL("/#/users"))).To(says("New build"))
	})

	It("gets a new document when the old one had to be stopped", func() {
		site := visit(`<script>tell('loaded')</script>`)
		agent.Evaluate(`void setTimeout(() => { tell('stuck'); for (;;); })`)
		site.Hears("stuck")
		agent.Navigate(site.URL("/#/settings"))
		hearsOnly(site, "loaded", "stuck", "loaded")
	})
})

var _ = It("browser_reload says that it has sent a form again", func() {
	site := visitSite(rig.Routes{"/": rig.Page(`<form method=post action=/order><button>Buy</button></form>`), "/order": rig.Page(`Ordered`)})
	agent.Click("button")
	Expect(agent.Do("browser_reload", nil)).To(says("sent again"))
	Expect(site.Requests()).To(HaveExactElements("GET /", "POST /order", "POST /order"))
})

var _ = It("A PDF is said to be one", func() {
	site := rig.Serve(rig.Routes{"/": rig.Respond(200, "application/pdf", "%PDF-1.4")})
	Expect(agent.Navigate(site.URL("/"))).To(says("It is a PDF"))
})

var _ = It("browser_navigate never sends a form again", func() {
	site := visitSite(rig.Routes{"/": rig.Page(`<form method=post action=/order#done><button>Buy</button></form>`), "/order": rig.Page(`Ordered`)})
	agent.Click("button")
	Expect(agent.Navigate(site.URL("/order#done"))).To(says("not loaded again"))
	Expect(site.Requests()).To(HaveExactElements("GET /", "POST /order"))
})
