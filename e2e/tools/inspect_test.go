package tools_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("browser_inspect", func() {
	inspect := func(selector string) string { return agent.Do("browser_inspect", args{"selector": selector}) }
	styled := func(css, html string) {
		visitSite(rig.Routes{"/": rig.Page(`<link rel=stylesheet href=/app.css>` + html), "/app.css": rig.Respond(200, "text/css", css)})
	}

	It("shows why one card is out of line", func() {
		styled("body { margin: 0 }\n.grid { display: flex; gap: 10px }\n.card { width: 100px; height: 50px; margin-top: 0 }\n.card.sale { margin-top: 7px }",
			`<div class=grid><div class=card>A</div><div class="card sale">B</div><div class=card>C</div></div>`)
		Expect(inspect(".sale")).To(And(
			says("100×50 at 110,7", "100×50 at 0,0", "100×50 at 220,0", "flex", "gap 10px",
				"app.css:4  .card.sale { margin-top: 7px }", "app.css:3  .card { width: 100px; height: 50px }"),
			omits("margin-top: 0")))
	})

	DescribeTable("keeps only the declarations that win",
		func(css, wins, loses string) {
			styled(css, `<main><p id=it class=note style="top: 1px">Text</p></main>`)
			Expect(inspect("#it")).To(And(says(wins), omits(loses)))
		},
		Entry("by specificity", "#it { left: 2px } .note { left: 3px }", "left: 2px", "left: 3px"),
		Entry("by the style attribute", "#it { top: 2px }", "style attribute { top: 1px }", "top: 2px"),
		Entry("by !important", "p { top: 2px !important }", "top: 2px !important", "top: 1px"),
		Entry("by a shorthand", "p { padding-top: 2px } .note { padding: 3px }", "padding: 3px", "padding-top"),
		Entry("outside a layer", "@layer a { #it { left: 2px } } p { left: 3px }", "left: 3px", "left: 2px"),
		Entry("in a layer, when important", "@layer a { p { left: 2px !important } } #it { left: 3px !important }", "left: 2px", "left: 3px"),
		Entry("under a media query", "@media (min-width: 9px) { p { left: 2px } } @media print { p { left: 3px } }", "@media (min-width: 9px) p", "left: 3px"),
		Entry("by inheritance", "main { color: teal; left: 3px }", "inherited from main { color: teal }", "left: 3px"),
		Entry("through a variable", ":root { --a: var(--b); --b: 2px; --unused: 1 } p { left: var(--a) }", "--b: 2px", "--unused"),
		Entry("and points out a typo", "p { colr: red; -moz-thing: 1; /* left: 3px; */ }", "colr: red (invalid, ignored)", "-moz"),
	)

	It("measures overflow and contrast", func() {
		visit(`<div style="width:80px;overflow:hidden;background:#fff"><p style="width:120px;white-space:nowrap;color:oklch(0 0 0 / 40%)">A line that is far too long for its box</p></div>`)
		Expect(inspect("p")).To(And(says("Contrast 2.8:1", "#999999 on #ffffff", "below 4.5", "40px on the right"), mentions(`content is \d+px wider`), mentions("cut off by div")))
	})

	It("says which ancestor hides an element", func() {
		visit(`<section id=panel style="display:none"><p>Text</p></section>`)
		Expect(inspect("p")).To(says("section#panel has display: none"))
	})

	It("reaches a <style> in a closed shadow root of a cross-site frame", func() {
		visitSite(rig.Routes{
			"/":      rig.Page(`<iframe src="http://127.0.0.1:{{port}}/inner"></iframe>`),
			"/inner": rig.Page("<div><template shadowrootmode=closed>\n<style>\nb { left: 2px }</style><b>Deep</b></template></div>"),
		})
		Expect(inspect("text=Deep")).To(says("/inner:3  b { left: 2px }"))
	})
})
