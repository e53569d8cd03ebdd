package tools_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("A snapshot", func() {
	DescribeTable("gives a control one line, with its role, name, state and ref",
		func(html, name string, facts ...string) {
			visit(html)
			snapshot := agent.Snapshot()
			Expect(lineWith(snapshot, `"`+name+`"`)).To(And(says(facts...), MatchRegexp(`@e\d+`)))
			Expect(strings.Count(snapshot, `"`+name+`"`)).To(Equal(1), "the name is repeated in:\n%s", snapshot)
		},
		Entry("a field", `<label>Email <input value=a@example.test required></label>`, "Email", "textbox", `="a@example.test"`, "required"),
		Entry("a field with only a placeholder", `<input placeholder="Search orders" readonly>`, "Search orders", "textbox", "readonly"),
		Entry("an invalid field", `<input aria-label=Age aria-invalid=true>`, "Age", "invalid"),
		Entry("a checkbox", `<input type=checkbox id=c checked><label for=c>Gift wrap</label>`, "Gift wrap", "checkbox", " checked"),
		Entry("a mixed checkbox", `<input type=checkbox id=c aria-label=All><script>c.indeterminate = true</script>`, "All", "mixed"),
		Entry("a select", `<select aria-label=Size><option>Small<option selected>Large</select>`, "Size", `="Large"`),
		Entry("a disabled button", `<button disabled>Send</button>`, "Send", "button", "disabled"),
		Entry("a button with only an icon", `<button><svg width=9 height=9><title>Close</title></svg></button>`, "Close", "button"),
		Entry("a link with only an image", `<a href=/><img alt="Home page" width=9 height=9></a>`, "Home page", "link"),
		Entry("an open disclosure", `<details open><summary>Shipping</summary>Two days</details>`, "Shipping", "expanded"),
		Entry("a tab", `<div role=tablist><div role=tab aria-selected=true>Billing</div></div>`, "Billing", "tab", "selected"),
		Entry("a toggle", `<button aria-pressed=true>Bold</button>`, "Bold", "pressed"),
		Entry("a slider", `<div role=slider tabindex=0 aria-label=Volume aria-valuenow=30 style="height:9px"></div>`, "Volume", "slider", "30"),
		Entry("an editor", `<div contenteditable aria-label=Notes><p>Call <b>Ada</b></div>`, "Notes", "textbox", "Call Ada"),
	)

	It("reads text in the order in which it is shown, and leaves out what is not", func() {
		visit(`<h2>Order <em>17</em></h2><p>Total: <b>£4</b>.50</p><img alt="A chart of sales" width=9 height=9>
			<div><template shadowrootmode=closed><slot name=b></slot><slot name=a></slot></template><p slot=a>Second<p slot=b>First<p>unslotted</div>
			<p hidden>attribute<p style="visibility:hidden">invisible <b style="visibility:visible">Peeking</b></p>
			<details><summary>More</summary>folded</details><script>'script'</script><noscript>noscript</noscript><template>template</template>`)
		snapshot := agent.Snapshot()
		Expect(snapshot).To(MatchRegexp(`(?s)h2 "Order 17".*"Total: £4\.50".*A chart of sales.*First.*Second.*Peeking`))
		Expect(snapshot).To(omits("unslotted", "attribute", "invisible", "folded", "script", "template"))
	})

	It("keeps a table's row on one line, with its controls", func() {
		site := visit(`<table><tr><th>Item<th>Qty<th><tr><td>Tea<td>2<td><button onclick="tell('tea')">Drop</button>
			<tr><td>Jam<td>5<td><button onclick="tell('jam')">Drop</button></table>`)
		row := lineWith(agent.Snapshot(), "Jam")
		Expect(row).To(And(says("5"), omits("Tea")))
		agent.Click(rig.RefIn(row, "Drop"))
		hearsOnly(site, "jam")
	})

	It("shows why a form was not sent", func() {
		visit(`<form><input id=f aria-label=Code pattern="\d+" value=abc><button>Send</button></form><p role=alert>Two attempts left</p>`)
		agent.Click("text=Send")
		Expect(agent.Snapshot()).To(And(mentions("match the requested format"), says("Two attempts left")))
	})

	DescribeTable("says that the page is behind a modal",
		func(modal string) {
			visit(`<button>Behind</button>` + modal)
			snapshot := agent.Snapshot()
			Expect(snapshot).To(And(says(`button "Agree"`), mentions("modal")))
		},
		Entry("a native one", `<dialog id=d><button>Agree</button></dialog><script>d.showModal()</script>`),
		Entry("an ARIA one", `<div role=dialog aria-modal=true style="position:fixed;inset:0"><button>Agree</button></div>`),
	)

	It("says that a virtual list holds more than it shows", func() {
		visit(`<div style="height:90px;overflow:auto"><div style="height:30000px"><p>Row one<p>Row two</div></div>`)
		Expect(agent.Snapshot()).To(And(says("Row one"), mentions("scroll")))
	})

	It("puts a frame's content where the frame is", func() {
		visitSite(rig.Routes{
			"/":      rig.Page(`<p>Before</p><iframe src="http://127.0.0.1:{{port}}/inner"></iframe><p>After</p><iframe hidden src=/ghost></iframe>`),
			"/inner": rig.Page(`<p>Within`),
			"/ghost": rig.Page(`<p>Ghost`),
		})
		agent.WaitFor("Within")
		Expect(agent.Snapshot()).To(And(MatchRegexp(`(?s)Before.*Within.*After`), omits("Ghost")))
		Expect(agent.Do("browser_get_text", nil)).To(And(MatchRegexp(`(?s)Before.*Within.*After`), omits("Ghost")))
	})

	It("can be of one part, with the same refs", func() {
		visit(`<nav><a href=/>Home</a></nav><main>` + save + `</main>`)
		part := agent.Do("browser_snapshot", args{"selector": "main"})
		Expect(part).To(omits("Home"))
		Expect(rig.RefIn(part, "Save")).To(Equal(agent.Ref("Save")))
	})

	It("gives a nameless control a clue, and an action calls it the same", func() {
		visit(`<a href=#><i class="fa fa-trash"></i><svg width=9 height=9></svg></a>`)
		Expect(agent.Snapshot()).To(says("link (fa-trash)"))
		Expect(agent.Click("a")).To(says("link (fa-trash)"))
	})

	It("does not say that a page without a doctype scrolls", func() {
		Expect(agent.Navigate("data:text/html,Plain")).To(And(says(`"Plain"`), omits("scroll")))
	})

	It("spends nothing on wrappers", func() {
		visit(strings.Repeat(`<div class=wrapper><span>`, 60) + save)
		Expect(len(agent.Snapshot())).To(BeNumerically("<", 150))
	})
})

var _ = It("A second snapshot of a large page shows a value that changed without a mutation", func() {
	visit(`<input aria-label=Filter id=filter><table>` + strings.Repeat(`<tr><td>Widget<td><a href=#>Edit</a>`, 2000))
	first := agent.Do("browser_snapshot", nil)
	Expect(agent.Do("browser_snapshot", nil)).To(Equal(first))
	agent.Evaluate(`filter.value = 'gadgets'`)
	Expect(agent.Do("browser_snapshot", nil)).To(says("gadgets"))
})
