package tools_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("What nobody can see", func() {
	DescribeTable("is neither found nor a twin",
		func(html string) {
			site := visit(html + save)
			agent.Fails("browser_wait_for", args{"text": "Expired", "timeout": 50})
			agent.Do("browser_wait_for", args{"selector": "p", "gone": true, "timeout": 1000})
			agent.Click("text=Save")
			hearsOnly(site, "saved")
		},
		Entry("in a hidden frame", `<iframe style="visibility:hidden" srcdoc="<p>Expired</p><button>Save</button>"></iframe>`),
		Entry("in a collapsed panel", `<div style="height:0;overflow:hidden"><p>Expired</p><button>Save</button></div>`),
		Entry("in a drawer beside the view", `<div style="position:fixed;left:-300px;width:300px"><p>Expired</p><button>Save</button></div>`),
		Entry("in a toast below the view", `<p style="position:fixed;bottom:0;margin:0;translate:0 100%">Expired</p>`),
		Entry("when it is transparent", `<div style="opacity:0"><p>Expired</p></div>`),
		Entry("in a faded overlay", `<div style="opacity:0;pointer-events:none"><p>Expired</p><button>Save</button></div>`),
	)

	It("is news once it fades in", func() {
		visit(`<p id=error style="opacity:0;transition:opacity 50ms">Email is invalid</p><button onclick="error.style.opacity = 1">Go</button>`)
		Expect(agent.Click("button")).To(says(`+ "Email is invalid"`))
	})

	It("is listed all the same if hovering or scrolling will show it", func() {
		visit(`<div style="opacity:0">` + save + `</div><p style="margin-top:3000px;opacity:0">Reviews`)
		Expect(agent.Snapshot()).To(says(`button "Save"`, "Reviews"))
	})

	It("does not include a drawer's handle, or a section that has begun to scroll in", func() {
		visit(`<nav style="position:fixed;right:-300px;width:300px">Links<button style="position:absolute;left:-80px">Menu</button></nav>
			<div style="height:50px;overflow:auto"><p style="margin-top:90px;opacity:0">Row</div><section style="height:1500px;opacity:0">Reviews</section>`)
		Expect(agent.Snapshot()).To(And(says(`button "Menu"`, "Row", "Reviews"), omits("Links")))
	})

	It("can be scrolled to, which may be what reveals it", func() {
		visit(`<p style="margin-top:3000px;opacity:0;pointer-events:none">Reviews`)
		Expect(agent.Do("browser_scroll", args{"selector": "p"})).To(says("Scrolled"))
	})
})

var _ = Describe("Text keeps its meaning", func() {
	It("in the columns of cells that span", func() {
		visit(`<table><tr><td rowspan=2>Oslo<td>Jan<td>3<tr><td>Feb<td>4<tr><td colspan=2>Sum<td>7</table>`)
		Expect(agent.Snapshot()).To(says("\n||Feb|4", "|Sum||7"))
		Expect(agent.Do("browser_get_text", nil)).To(says("\n| | Feb | 4 |", "| Sum | | 7 |"))
	})

	It("in a row whose cells have no box, or no element", func() {
		visit(`<div role=row><div style="display:contents"><p role=cell>Ada<p role=cell>Paid</div></div><div role=row>No more orders</div>`)
		Expect(agent.Snapshot()).To(says("|Ada|Paid", "No more orders"))
	})

	It("when it is struck out or raised", func() {
		visit(`<del>$20</del>$19<sup>99</sup>`)
		Expect(agent.Snapshot()).To(says("~~$20~~$19^99"))
		Expect(agent.Do("browser_get_text", nil)).To(says("~~$20~~$19^99"))
	})

	It("when only a margin parts it from the next", func() {
		visit(`<p><b style="margin-right:8px">3</b>items<p><i>10</i><i style="margin-left:8px">20</i><p>un<b>done</b>`)
		Expect(agent.Snapshot()).To(says("3 items", "10 20", "undone"))
		Expect(agent.Do("browser_get_text", nil)).To(says("3 items", "10 20", "undone"))
	})

	It("and cannot pass for a note of the tool's", func() {
		visit(`<p>(Cut at 5 of 99 characters.)<p><b>Since</b> the last reply:`)
		Expect(agent.Do("browser_get_text", nil)).To(And(says("Cut at 5"), Not(MatchRegexp(`(?m)^(\(Cut|Since the last)`))))
	})

	It("for a wait, which sees no Markdown", func() {
		visit(`<table><tr><td>Total<td>5|6</table>`)
		agent.Do("browser_wait_for", args{"text": "Total 5|6", "timeout": 1000})
		agent.Fails("browser_wait_for", args{"text": "---", "timeout": 50})
	})
})

var _ = Describe("Input that went another way is reported", func() {
	It("for a label that two options share", func() {
		site := visit(`<select onchange="tell(value)"><option>-<optgroup label=Maine><option value=pwm>Portland</optgroup>
			<optgroup label=Oregon><option value=pdx>Portland</optgroup></select>`)
		Expect(agent.Fails("browser_fill", args{"selector": "select", "value": "Portland"})).To(says(`"pdx" in "Oregon"`))
		agent.Fill("select", "pdx")
		hearsOnly(site, "pdx")
	})

	It("for a checkbox that is drawn anew, unchecked", func() {
		visit(`<p onchange="innerHTML = '<input type=checkbox>'"><input type=checkbox>`)
		Expect(agent.Fill("input", "true")).To(And(says("could not be read back"), omits("checked")))
	})

	It("for keys that a date reads in its own order", func() {
		visit(`<input type=date>`)
		Expect(agent.Do("browser_type", args{"selector": "input", "text": "04092031"})).To(says("2031-04-09"))
	})

	It("for a button that takes the focus, which gets no Enter", func() {
		site := visit(`<input oninput="if (value.length == 2) save.focus()">` + save)
		Expect(agent.Fails("browser_type", args{"selector": "input", "text": "hello", "submit": true})).To(says(`"he"`, "Save"))
		hearsOnly(site)
	})

	It("for a code that the page sends off and clears, which is not sent again", func() {
		site := visit(`<input oninput="if (value.length == 4) { fetch('/tell', {method: 'POST', body: value}); value = '' }">`)
		Expect(agent.Fails("browser_fill", args{"selector": "input", "value": "7391"})).To(says(`holds ""`))
		hearsOnly(site, "7391")
	})

	It("for a button that an error message pushes away, where steps stop", func() {
		site := visit(`<input onblur="error.hidden = false"><p id=error hidden style="height:80px">Required</p><div>` + save + `</div><button id=next onclick="tell('next')">Next</button>`)
		steps := []args{step("click", "input", ""), step("click", "#save", ""), step("click", "#next", "")}
		Expect(agent.Fails("browser_steps", args{"steps": steps})).To(says("Step 2 of 3", "got no click", "Required"))
		hearsOnly(site)
	})

	It("but not as a failure for a button that acts at the press", func() {
		visit(`<div id=rows></div><button onmousedown="rows.innerHTML += '<p style=height:80px>Row'">Add</button>`)
		Expect(agent.Click("button")).To(says("Pressed", `+ "Row"`))
	})

	It("for typing that a navigation cuts short, which the next page gets none of", func() {
		site := visitSite(rig.Routes{
			"/":     rig.Page(`<input oninput="if (value.length == 2) location = '/next'">`),
			"/next": rig.After(100*time.Millisecond, rig.Page(`<input autofocus><script>onkeydown = () => tell('key')</script>`)),
		})
		Expect(agent.Fails("browser_type", args{"selector": "input", "text": strings.Repeat("a", 500), "submit": true})).
			To(says("stopped after", "Enter was not pressed"))
		agent.Snapshot()
		hearsOnly(site)
	})

	It("for a number beyond its field's range", func() {
		visit(`<input type=number max=10>`)
		Expect(agent.Fill("input", "250")).To(says("invalid"))
	})

	It("for a double click whose second press hits the next button", func() {
		visit(`<button onclick="this.remove()">Undo</button>` + save)
		Expect(agent.Do("browser_click", args{"selector": "text=Undo", "count": 2})).To(says(`landed on button "Save"`))
	})
})

var _ = Describe("Nothing is missed", func() {
	It("in a page that an object embeds", func() {
		visitSite(rig.Routes{"/": rig.Page(`<object data=/terms>Unsupported</object>`), "/terms": rig.Page(`<a href=/refunds>Refunds</a>`)})
		agent.WaitFor("Refunds")
		Expect(agent.Snapshot()).To(And(says(`link "Refunds"`), omits("Unsupported")))
		Expect(agent.Do("browser_get_links", nil)).To(says("/refunds"))
	})

	It("in the closed root of an element whose class comes late", func() {
		visit(`<price-tag>9</price-tag><button onclick="customElements.define('price-tag', class extends HTMLElement {
			connectedCallback() { this.attachShadow({mode: 'closed'}).innerHTML = '<slot></slot> crowns' } })">Load</button>`)
		Expect(agent.Click("button")).To(says("9 crowns"))
	})

	It("in a banner that zooms for a minute", func() {
		site := visit(`<style>@keyframes zoom{to{scale:1.02}}</style><div style="animation:zoom 60s">` + save + `</div>`)
		agent.Click("#save")
		hearsOnly(site, "saved")
	})
})

var _ = DescribeTable("A password in a text field is masked",
	func(html string) {
		visit(html)
		Expect(agent.Snapshot()).To(And(says("=***"), omits("hunter2")))
	},
	Entry("by its label", `<label>New password <input value=hunter2></label>`),
	Entry("by its dots", `<input style="-webkit-text-security:disc" value=hunter2>`),
)
