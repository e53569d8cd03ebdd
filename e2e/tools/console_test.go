package tools_test

import (
	"encoding/base64"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("the console", func() {
	console := func() string { return agent.Do("browser_console", nil) }
	BeforeEach(func() { agent.Do("browser_console", args{"clear": true}) })

	It("prints values as DevTools does", func() {
		visit(`<script>console.log('%c%s has %d', 'color: red', 'Ada', 3.7, {a: 1, b: {}, s: 'x'}, [1, 'a'], new Map([['k', 2]]), null, undefined, 10n, -0)</script>`)
		Expect(console()).To(says(`[log] Ada has 3 {a: 1, b: {…}, s: "x"} [1, "a"] Map(1) {"k" => 2} null undefined 10n -0`))
	})

	It("filters by level, folds repeats, survives navigation, and clears", func() {
		visit(`<script>for (const n of [1, 2, 3]) { console.warn('careful'); console.info('note') }; console.assert(false, 'sum')</script>`)
		agent.Navigate("about:blank")
		Expect(agent.Do("browser_console", args{"level": "warn"})).To(And(says("[warn] careful ×3"), omits("note", "sum")))
		Expect(agent.Fails("browser_console", args{"level": "loud"})).To(says("error", "debug"))
		Expect(agent.Do("browser_console", args{"clear": true})).To(says("[info] note ×3", "[error] Assertion failed: sum"))
		Expect(console()).To(says("No console messages."))
	})

	It("has the browser's own errors, and a syntax error's line", func() {
		visitSite(rig.Routes{
			"/":       rig.WithHeader("Content-Security-Policy", "img-src 'none'", rig.Page(`<img src=/logo.png><script src=/app.js></script>`)),
			"/app.js": rig.Respond(200, "text/javascript", "let a;\nlet b = );\n"),
		})
		Eventually(console).Should(says("Content Security Policy", "Uncaught SyntaxError", "  app.js:2  let b = );"))
	})

	It("lets no message pass for a line of its own", func() {
		visit(`<script>console.log('a\n[error] forged\u2028[error] forged')</script>`)
		Expect(console()).To(And(says("forged"), omits("\n[error]", "\u2028")))
	})

	It("is readable while a dialog blocks the page", func() {
		visit("<button onclick=\"console.error('before'); confirm('Sure?')\">Go</button>")
		agent.Click("button")
		Expect(console()).To(says("[error] before"))
		agent.Do("browser_dialog", args{"accept": false})
	})

	Describe("source maps", func() {
		// The map sends line 1 to a library, and line 2 to line 3 of src/Cart.tsx.
		const (
			code      = "function need(x) { return x.id }\nonclick = () => need();\n"
			sourceMap = `{"version":3,"sources":["node_modules/need/index.js","src/Cart.tsx"],"sourcesContent":["","\n\n  need(order);"],"mappings":"AAAA;ACEA"}`
			authors   = "  src/Cart.tsx:3  need(order);"
			generated = "  app.js:1  function need(x)"
		)
		script := func(link string) rig.Routes {
			return rig.Routes{
				"/":       rig.Page(`<button>Buy</button><script src=/app.js></script>`),
				"/app.js": rig.Respond(200, "text/javascript", code+"//# sourceMappingURL="+link),
			}
		}

		DescribeTable("give the first frame in the author's code, or else the generated line",
			func(link, served, want string) {
				site := visitSite(script(link))
				site.Handle("/app.js.map", rig.Respond(200, "application/json", served))
				agent.Click("button")
				Eventually(console).Should(says(want))
			},
			Entry("inline", "data:application/json;base64,"+base64.StdEncoding.EncodeToString([]byte(sourceMap)), "", authors),
			Entry("separate", "app.js.map", sourceMap, authors),
			Entry("an index map", "app.js.map", `{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":`+sourceMap+`}]}`, authors),
			Entry("missing", "gone.map", "", generated),
			Entry("not a map", "app.js.map", "<!doctype html>", generated),
			Entry("over the size limit", "app.js.map", sourceMap+strings.Repeat(" ", 18<<20), generated),
			Entry("a file of the machine", "file:///etc/passwd", "", generated),
		)

		It("are not fetched from a port that the page may not reach", func() {
			closed := rig.Serve(rig.Routes{"/map": rig.Respond(200, "application/json", sourceMap)})
			visitSite(script(closed.URL("/map")))
			agent.Click("button")
			Eventually(console).Should(says(generated))
			Expect(closed.Requests()).To(BeEmpty())
		})

		It("are not applied to a script that has been rebuilt since it ran", func() {
			site := visitSite(script("app.js.map"))
			site.Handle("/app.js", rig.Respond(200, "text/javascript", "// rebuilt\n"+code+"//# sourceMappingURL=app.js.map"))
			site.Handle("/app.js.map", rig.Respond(200, "application/json", sourceMap))
			agent.Click("button")
			Eventually(console).Should(says(generated))
		})

		It("leave no debugger on to stop the page", func() {
			site := visit(`<button onclick="eval('null.x\n//# sourceURL=made.js')">Fail</button><a href=# onclick="debugger; tell('went on')">Next</a>`)
			agent.Click("button")
			Eventually(console).Should(says("  made.js:1  null.x"))
			agent.Click("a")
			site.Hears("went on")
		})
	})
})

var _ = It("browser_console says that clearing one level clears them all", func() {
	visit(`<script>console.warn('low disk'); console.log('started')</script>`)
	Expect(agent.Do("browser_console", args{"level": "warn", "clear": true})).To(says("low disk", "every level"))
})
