package tools_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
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
		Entry("in a faded overlay", `<div style="opacity:0;pointer-events:none"><p>Expired</p><button>Save</button></div>`),
	)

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

	It("for a double click whose second press hits the next button", func() {
		visit(`<button onclick="this.remove()">Undo</button>` + save)
		Expect(agent.Do("browser_click", args{"selector": "text=Undo", "count": 2})).To(says(`landed on button "Save"`))
	})
})
