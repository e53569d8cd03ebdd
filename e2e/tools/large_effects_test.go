package tools_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Effects on a large page", func() {
	DescribeTable("are exactly what changed, however far from the target",
		func(script string, lines ...string) {
			visit(`<style>[data-mode] #menu{display:block}</style><header><p id=status>Idle</p><ul id=menu hidden><li id=undo>Undo</ul><p id=tip>A tip</p></header>
				<table><tbody id=rows>` + strings.Repeat(`<tr><td>Widget<td>9.99<td><a href=#>Edit</a>`, 800) + `</table>
				<footer><button id=go onclick="` + script + `">Go</button></footer>`)
			Expect(strings.Split(agent.Click("#go"), "\n")[1:]).To(ConsistOf(lines))
		},
		Entry("new text", `document.getElementById('status').textContent = 'Saved'`, `+ "Saved"`, `- "Idle"`),
		Entry("text drawn again", `tip.textContent = 'A tip'`),
		Entry("a class on what is shown", `tip.className = 'bright'`),
		Entry("a class on what is hidden", `undo.className = 'enabled'`),
		Entry("something shown", `menu.hidden = false`, `+ "Undo"`),
		Entry("a mode that a style sheet follows", `document.body.dataset.mode = 'edit'`, `+ "Undo"`),
		Entry("something hidden", `tip.hidden = true`, `- "A tip"`),
		Entry("a row added", `rows.insertRow().innerHTML = '<td>Gadget<td>5'`, `+ |Gadget|5`),
		Entry("a row removed", `rows.deleteRow(400)`, `- |Widget|9.99|link "Edit"`),
		Entry("something moved", `go.after(tip)`, `+ "A tip"`),
		Entry("a toast at the end", `document.body.insertAdjacentHTML('beforeend', '<div>Sent</div>')`, `+ "Sent"`),
		Entry("a change behind thousands of others",
			`for (let i = 0; i < 6000; i++) undo.className = i; tip.textContent = 'Done'`, `+ "Done"`, `- "A tip"`),
	)
})
