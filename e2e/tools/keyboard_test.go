package tools_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("The keyboard", func() {
	It("types with real key events", func() {
		site := visit(`<input id=f><script>const seen = [];
			f.onkeydown = f.onkeyup = e => { if (e.key !== 'Shift') seen.push(e.isTrusted && [e.type, e.key, e.code, e.keyCode].join(' ')) }</script>`)
		agent.Do("browser_type", args{"selector": "#f", "text": "a?"})
		agent.Evaluate(`tell(seen.join(', '))`)
		hearsOnly(site, "keydown a KeyA 65, keyup a KeyA 65, keydown ? Slash 191, keyup ? Slash 191")
	})

	DescribeTable("types",
		func(given args, expected string) {
			site := visit(`<textarea id=f>Dear </textarea>`)
			given["selector"] = "#f"
			agent.Do("browser_type", given)
			agent.Evaluate(`tell(f.value)`)
			hearsOnly(site, expected)
		},
		Entry("after what is there", args{"text": "Ada,\nhello"}, "Dear Ada,\nhello"),
		Entry("instead of it", args{"text": "Hi", "clear": true}, "Hi"),
		Entry("nothing instead of it", args{"clear": true}, ""),
		Entry("characters that no key has", args{"text": "Åsa 猫 🧑‍🔬"}, "Dear Åsa 猫 🧑‍🔬"),
	)

	It("follows the focus through the boxes of a one-time code", func() {
		site := visit(`<p id=code oninput="event.target.nextElementSibling?.focus()"><input maxlength=1><input maxlength=1><input maxlength=1></p>`)
		agent.Do("browser_type", args{"selector": "input:first-child", "text": "739"})
		agent.Evaluate(`tell([...code.children].map(box => box.value))`)
		hearsOnly(site, "7,3,9")
	})

	Describe("submits a form that has no button", func() {
		var site *rig.Site
		BeforeEach(func() {
			site = visitSite(rig.Routes{
				"/":       rig.Page(`<form action=/search><input name=q aria-label=Search></form>`),
				"/search": rig.Page(`<h1>Results</h1>`),
			})
		})

		It("with submit", func() {
			Expect(agent.Do("browser_type", args{"selector": "label=Search", "text": "a&b", "submit": true})).To(says("/search", "Results"))
			Expect(site.Requests()).To(ContainElement("GET /search?q=a%26b"))
		})

		It("with Enter", func() {
			agent.Fill("label=Search", "tea")
			Expect(agent.Press("Enter")).To(says("/search", "Results"))
			Expect(site.Requests()).To(ContainElement("GET /search?q=tea"))
		})
	})

	DescribeTable("presses",
		func(expected string, keys ...string) {
			site := visit(`<input id=a><input id=b><input id=c type=checkbox>`)
			agent.Fill("#a", "abc")
			for _, key := range keys {
				agent.Press(key)
			}
			agent.Evaluate(`tell([a.value, b.value, c.checked])`)
			hearsOnly(site, expected)
		},
		Entry("editing keys", "b,,false", "Backspace", "Home", "Delete"),
		Entry("a shortcut", "x,,false", "Control+a", "x"),
		Entry("a shortcut as people write it", "x,,false", "ctrl+A", "x"),
		Entry("Shift with an arrow", "ab+,,false", "Shift+ArrowLeft", "+"),
		Entry("Shift with a letter", "abcD,,false", "Shift+d"),
		Entry("Tab, both ways, and Space", "abc,y,true", "Tab", "Tab", "Space", "Shift+Tab", "y"),
		Entry("copy and paste", "abc,abc,false", "Control+a", "Control+c", "Tab", "Control+v"),
	)

	It("closes a modal with Escape", func() {
		site := visit(`<dialog id=d onclose="tell('closed')"><button>Stay</button></dialog><button onclick="d.showModal()">Open</button>`)
		agent.Click("text=Open")
		agent.Press("Escape")
		site.Hears("closed")
	})

	It("sends keys to the cross-site frame that has the focus", func() {
		site := visitSite(rig.Routes{
			"/":      rig.Page(`<iframe src="http://127.0.0.1:{{port}}/inner"></iframe><script>onkeydown = () => tell('outer')</script>`),
			"/inner": rig.Page(`<form onsubmit="tell(f.value); return false"><input id=f></form>`),
		})
		agent.Fill("#f", "inside")
		agent.Press("Enter")
		hearsOnly(site, "inside")
	})

	DescribeTable("refuses a key that does not exist, and presses none",
		func(key, named string) {
			site := visit(`<script>onkeydown = event => tell(event.key)</script>`)
			Expect(agent.Fails("browser_press_key", args{"key": key})).To(says(named))
			hearsOnly(site)
		},
		Entry(nil, "Entre", "Entre"),
		Entry(nil, "Control+Banana", "Banana"),
		Entry(nil, "Turbo+a", "Turbo"),
	)
})
