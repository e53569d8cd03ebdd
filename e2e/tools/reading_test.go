package tools_test

import (
	"strings"

	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

type link struct{ Text, Href string }

var _ = Describe("Reading a page", func() {
	var site *rig.Site

	BeforeEach(func() {
		site = visit(`<nav><a href=/docs/start>Get <b>started</b></a> <a>No target</a></nav>
			<main><h1>Pricing</h1><p>Pay monthly.</p><p hidden>Internal remark</p><ul><li>Fast<li>Safe</ul><pre>if ok {
    run()
}</pre><table id=plans><tr><th>Plan<th>Price<tr><td>Solo | Duo<td>$5</table>
			<div><template shadowrootmode=closed><a id=terms href="https://example.test/terms?a=1&amp;b=2">Terms</a></template></div></main>`)
	})

	It("gives the visible text as Markdown", func() {
		text := agent.Do("browser_get_text", nil)
		Expect(text).To(says("# Pricing", "Pay monthly.", "```", "if ok {\n    run()\n}", "Terms"))
		Expect(text).To(And(MatchRegexp(`(?m)^[-*] Fast\n+[-*] Safe`), omits("Internal remark", "tell")))
	})

	It("gives a table as a table", func() {
		Expect(agent.Do("browser_get_text", args{"selector": "#plans"})).To(And(
			MatchRegexp(`\| *Plan *\| *Price *\|\n\|[ -]+\|[ -]+\|\n\| *Solo \\\| Duo *\| *\$5 *\|`), omits("Pricing")))
	})

	It("gives the live HTML of the page, or of an element anywhere in it", func() {
		agent.Evaluate(`document.querySelector('h1').className = 'live'`)
		Expect(agent.Do("browser_get_html", nil)).To(says("<html", `<h1 class="live">Pricing</h1>`))
		Expect(agent.Do("browser_get_html", args{"selector": "#terms"})).To(And(says(`<a id="terms"`, "Terms</a>"), omits("Pricing")))
		Expect(agent.Do("browser_get_html", args{"selector": "p[hidden]"})).To(says("Internal remark"))
	})

	It("gives links as JSON, with whole addresses", func() {
		terms := link{"Terms", "https://example.test/terms?a=1&b=2"}
		Expect(decodeList[link](agent.Do("browser_get_links", nil))).To(Equal([]link{{"Get started", site.URL("/docs/start")}, terms}))
		Expect(decodeList[link](agent.Do("browser_get_links", args{"selector": "main"}))).To(Equal([]link{terms}))
	})

	DescribeTable("reads a document that is not HTML",
		func(contentType, body string) {
			site.Handle("/file", rig.Respond(http.StatusOK, contentType, body))
			Expect(agent.Navigate(site.URL("/file"))).To(says("healthy"))
			Expect(agent.Do("browser_get_text", nil)).To(says("healthy"))
		},
		Entry("JSON", "application/json", `{"status":"healthy"}`),
		Entry("SVG", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"><text y="20">healthy</text></svg>`),
	)
})

var _ = Describe("browser_evaluate", func() {
	BeforeEach(func() { visit(`<button id=buy class=primary>Buy</button><script>const cart = {items: 3}</script>`) })

	DescribeTable("prints",
		func(expression string, facts ...string) { Expect(agent.Evaluate(expression)).To(says(facts...)) },
		Entry("the page's own variables", `cart.items * 14`, "42"),
		Entry("an awaited value", `new Promise(done => setTimeout(done, 20, 'la' + 'ter'))`, "later"),
		Entry("the last of several statements, with await", `const page = await fetch('/'); page.status`, "200"),
		Entry("a deep object", `({a: {b: {c: {d: [1, 'leaf', null]}}}})`, "leaf", "null"),
		Entry("an object without brackets", `{width: 7, height: 8}`, "width", "8"),
		Entry("undefined", `cart.nothing`, "undefined"),
		Entry("numbers that JSON lacks", `[NaN, -Infinity, 2n ** 70n]`, "NaN", "-Infinity", "1180591620717411303424"),
		Entry("a node", `buy`, "button", "buy"),
		Entry("nodes in a list", `document.querySelectorAll('button')`, "button", "buy"),
		Entry("a cycle", `cart.self = cart`, "items", "ircular"),
		Entry("collections and dates", `[new Map([['key', 'held']]), new Set(['member']), new Date(0)]`, "held", "member", "1970"),
		Entry("a rectangle", `new DOMRect(1, 2, 33, 44)`, "width", "33"),
		Entry("an error as a value", `new RangeError('too far')`, "too far"),
		Entry("an object whose getter throws", `({fine: 'yes', get bad() { throw 1 }})`, "yes"),
		Entry("the window", `window`, "indow"),
	)

	DescribeTable("fails with the cause",
		func(expression string, facts ...string) {
			Expect(agent.Fails("browser_evaluate", args{"expression": expression})).To(says(facts...))
		},
		Entry("a syntax error", `cart.(`, "SyntaxError"),
		Entry("an exception", `cart.owner.name`, "TypeError", "name"),
		Entry("a rejection", `Promise.reject(new Error('de' + 'nied'))`, "denied"),
		Entry("a thrown string", `throw 'pl' + 'ain'`, "plain"),
	)

	It("lets a name be declared again, and runs an expression once", func() {
		agent.Evaluate(`const n = ++cart.items`)
		Expect(agent.Evaluate(`const n = ++cart.items; 'now ' + n`)).To(says("now 5"))
	})

	It("says that the page left while a promise was pending", func() {
		Expect(agent.Fails("browser_evaluate", args{"expression": `new Promise(() => location.reload())`})).To(mentions("navigat"))
	})
})

var _ = It("browser_get_links says that a frame has more links than it gives", func() {
	visitSite(rig.Routes{"/": rig.Page(`<iframe src=/index></iframe>`), "/index": rig.Page(strings.Repeat(`<a href=/entry>An entry of the index</a>`, 2500))})
	var reply string
	for offset, more := 0, true; more; more = offset > 0 {
		reply = agent.Do("browser_get_links", args{"offset": offset})
		offset = nextOffset(reply)
	}
	links := decodeList[struct{ Text string }](reply)
	Expect(links[len(links)-1].Text).To(says("This frame has more"))
})
