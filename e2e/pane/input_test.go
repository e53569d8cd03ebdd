package pane_test

import (
	"github.com/chromedp/cdproto/input"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("The person's input", func() {
	It("scrolls, drags, selects text and shows the page's cursors", func() {
		s := watch(`<body style="height:3000px">
			<p class="at">alpha beta</p><a class="at" style="top:50px" href="#">link</a>
			<div class="at" style="top:100px" draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'cargo')">drag</div>
			<div class="at" style="top:200px" ondragenter="return false" ondragover="return false"
				ondrop="event.preventDefault(); tell(event.dataTransfer.getData('text/plain'))"></div>
			<script>onscrollend = () => tell("at " + scrollY); document.onselectionchange = () => tell("[" + getSelection() + "]")</script>`)
		cursor := func() string { return read[string](s.person, `document.querySelector(".picture canvas").style.cursor`) }
		s.person.MoveTo(s.person.Page(10, 60))
		Eventually(cursor).Should(Equal("pointer"))
		s.person.MoveTo(s.person.Page(10, 10))
		Eventually(cursor).Should(Equal("text"))

		s.person.DoubleClickAt(s.person.Page(10, 10))
		s.site.Hears("[alpha]")
		s.person.ClickAt(s.person.Page(300, 400))
		x, y := s.person.Page(150, 10)
		s.person.Drag(x, y, -149, 0)
		s.site.Hears("[alpha beta]")

		s.person.Drag(x, y+100, 0, 110)
		s.site.Hears("cargo")
		s.person.Wheel(x, y, 300)
		s.site.Hears("at 300")
	})

	It("types with any layout, dead keys and an input method", func() {
		s := watch(`<textarea class="at" oninput="tell(value)" onkeydown="tell('key ' + event.key + ' ' + event.code + ' ' + event.isTrusted)"></textarea>
			<script>addEventListener("compositionupdate", e => tell("composing " + e.data))</script>`)
		s.person.ClickAt(s.person.Page(20, 20))
		s.person.strike(input.DispatchKeyEventParams{Key: "z", Code: "KeyY", Text: "z", WindowsVirtualKeyCode: 90})
		s.site.Hears("z", "key z KeyY true")
		s.person.Type("жx")
		s.person.Press("Backspace", "Enter")

		for _, composed := range [][2]string{{"´", "é"}, {"にほん", "日本"}} {
			call(s.person, input.ImeSetComposition, input.ImeSetCompositionParams{Text: composed[0], SelectionStart: 1, SelectionEnd: 1})
			s.site.Hears("composing " + composed[0])
			call(s.person, input.InsertText, input.InsertTextParams{Text: composed[1]})
		}
		s.site.Hears("zж\né日本")
	})

	It("copies, cuts and pastes on request, and gives a page the clipboard at no other time", func() {
		s := watch(`<input class="at" value="first" oninput="tell('a=' + value)">
			<iframe class="at" style="top:100px;border:0" src="http://127.0.0.1:{{port}}/frame"></iframe>
			<input class="at" style="top:200px" type="password" value="secret" oninput="tell('retyped')">
			<button class="at" style="top:300px" onclick="tell('exec ' + document.execCommand('paste'));
				Promise.race([navigator.clipboard.readText(), new Promise(r => setTimeout(r, 300, ''))]).catch(() => '').then(t => tell('read [' + t + ']'))">`)
		s.site.Handle("/frame", rig.Page(placed+`<input class="at" oninput="tell('b=' + value)" onpaste="tell('pasted ' + event.clipboardData.getData('text/plain'))">`))
		s.agent.Do("browser_reload", nil)

		s.person.ClickAt(s.person.Page(20, 20))
		s.person.Press("Control+a", "Control+x")
		s.site.Hears("a=")
		Eventually(s.person.Clipboard).Should(Equal("first"))

		s.person.ClickAt(s.person.Page(20, 220))
		s.person.Press("Control+a", "Control+c")
		s.person.Type("x")
		s.site.Hears("retyped")
		Expect(s.person.Clipboard()).To(Equal("first"), "a password is not copied")
		s.person.Click("button", "Copy IP address 192.168.127.2")
		Eventually(s.person.Clipboard).Should(Equal("192.168.127.2"))
		s.person.ClickAt(s.person.Page(20, 120))
		s.person.Press("Control+v")
		s.site.Hears("pasted 192.168.127.2", "b=192.168.127.2")

		s.person.ClickAt(s.person.Page(20, 320))
		s.site.Hears("exec false", And(HavePrefix("read ["), Not(ContainSubstring("192"))))
	})

	It("draws the choosers of a select, a date and a colour", func() {
		s := watch(`<body onchange="tell(event.target.value)">
			<select class="at"><option>Apple<optgroup label="Citrus"><option value="lime">Lime &lt;b&gt;<option disabled>Lemon</select>
			<input class="at" style="top:100px" type="date" value="2031-04-09"><input class="at" style="top:200px" type="color">`)
		s.person.ClickAt(s.person.Page(20, 20))
		s.person.Finds("menuitemradio", "Apple")
		s.person.Photograph("select")
		s.person.Click("menuitemradio", "Lime <b>")
		s.site.Hears("lime")
		s.person.Press("Alt+ArrowDown")
		s.person.Finds("menu", "Options")
		s.person.Press("ArrowUp", "Enter")
		s.site.Hears("Apple")

		choose := func(label, value string) {
			s.person.Finds("dialog", "Choose: "+label)
			// The chooser that the field opens belongs to the person's own browser.
			read[bool](s.person, `(e => (e.value = "`+value+`", e.dispatchEvent(new Event("change"))))(document.querySelector(".popover input"))`)
			s.site.Hears(value)
			read[bool](s.person, `document.querySelector(".popover button").click(), true`)
			s.person.Misses("dialog", "Choose: "+label)
		}
		s.person.ClickAt(s.person.Page(186, 120))
		choose("Date and time", "2032-05-10")
		s.person.ClickAt(s.person.Page(20, 220))
		choose("Colour", "#ff8800")
	})

	It("has a context menu, unless the page has its own", func() {
		s := watch(`<a class="at" href="/linked">link</a><div class="at" style="top:100px" oncontextmenu="tell('own menu'); return false"></div>`)
		s.site.Handle("/linked", rig.Page(`<script>tell("opened")</script>`))
		s.person.RightClickAt(s.person.Page(20, 120))
		s.site.Hears("own menu")
		s.person.RightClickAt(s.person.Page(20, 10))
		s.person.Finds("menuitem", "Copy Link Address")
		Expect(read[int](s.person, `document.querySelectorAll(".menu").length`)).To(Equal(1))
		s.person.Photograph("context-menu")
		s.person.Click("menuitem", "Open Link in New Tab")
		s.site.Hears("opened")
	})
})
