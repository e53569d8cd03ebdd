package tools_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// cover lies over the whole viewport, and reports a click that reaches it.
const cover = `<div id=consent-banner style="position:fixed;inset:0;z-index:9" onclick="tell('cover')"></div>`

var _ = Describe("A click", func() {
	DescribeTable("lands once, on the element that was named",
		func(html string) {
			site := visit(html)
			agent.Click(agent.Ref("Save"))
			hearsOnly(site, "saved")
		},
		Entry("far down and to the right, with smooth scrolling",
			`<style>*{scroll-behavior:smooth}</style><div style="margin:9000px 0 0 6000px">`+save+`</div>`),
		Entry("inside two scrolled panels",
			`<div style="height:120px;overflow:auto;scroll-behavior:smooth"><div style="height:700px"></div>
			<div style="width:150px;overflow:auto"><div style="margin-left:900px">`+save+`</div></div></div>
			<div style="height:900px" onclick="tell('beneath')"></div>`),
		Entry("between a sticky header and a sticky footer that hide the middle of the viewport",
			`<header style="position:fixed;inset:0 0 auto;height:420px;z-index:2" onclick="tell('header')"></header>
			<footer style="position:fixed;inset:auto 0 0;height:120px;z-index:2" onclick="tell('footer')"></footer>
			<div style="margin:2000px 0">`+save+`</div>`),
		Entry("under a sticky row of its own panel",
			`<div id=panel style="height:200px;overflow:auto"><div style="position:sticky;top:0;height:60px" onclick="tell('row')"></div>
			<div style="margin:300px 0">`+save+`</div></div><script>panel.scrollTop = 350</script>`),
		Entry("with a badge over its centre",
			`<style>#save{width:200px;height:80px}</style>`+save+
				`<i style="position:absolute;left:88px;top:28px;width:40px;height:40px" onclick="tell('badge')"></i>`),
		Entry("under a layer that lets the pointer through", save+`<div style="position:fixed;inset:0;pointer-events:none"></div>`),
		Entry("a link that wraps, whose box is mostly empty",
			`<p style="width:20ch;font:16px/4 monospace" onclick="if (event.target === this) tell('gap')">0123456789 01234
			<a href=# aria-label=Save onclick="tell('saved')">it now</a></p>`),
		Entry("larger than the viewport", `<style>#save{width:4000px;height:5000px}</style>`+save),
		Entry("rotated and scaled", `<div style="margin:200px;width:60px;transform:rotate(50deg) scale(.6)">`+save+`</div>`),
		Entry("zoomed", `<div style="zoom:2.5;margin:100px">`+save+`</div>`),
		Entry("clipped to a corner", `<style>#save{width:300px;height:300px;clip-path:inset(0 60% 60% 0)}</style>`+save),
		Entry("with no box of its own", `<a href=# style="display:contents" onclick="tell('saved')"><b>Save</b></a>`),
		Entry("drawn in SVG", `<svg width=200 height=200><circle role=button aria-label=Save cx=90 cy=90 r=30 onclick="tell('saved')"/></svg>`),
		Entry("in a section that is not rendered yet",
			`<div style="height:6000px"></div><section style="content-visibility:auto;contain-intrinsic-size:900px">`+save+`</section>`),
		Entry("in a modal dialog", `<dialog id=d>`+save+`</dialog><script>d.showModal()</script>`),
		Entry("shown only under the pointer", `<style>#save{opacity:0} #save:hover{opacity:1}</style>`+save),
		Entry("pulsing for ever", `<style>@keyframes p{to{background:red}} #save{animation:p .3s infinite}</style>`+save),
		Entry("in a closed shadow root inside an open one",
			`<div><template shadowrootmode=open><p><template shadowrootmode=closed>`+save+`</template></p></template></div>`),
		Entry("slotted into a closed shadow root",
			`<div><template shadowrootmode=closed><div style="padding:40px"><slot></slot></div></template>`+save+`</div>`),
		Entry("whose label is slotted text",
			`<div><template shadowrootmode=open><button onclick="tell('saved')"><slot></slot></button></template>Save</div>`),
		Entry("a bare div with a listener", `<div id=d style="cursor:pointer">Save</div><script>d.addEventListener('click', () => tell('saved'))</script>`),
		Entry("a hidden checkbox behind its styled label",
			`<label><input type=checkbox style="position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)" onchange="tell('saved')"><span>Save</span></label>`),
		Entry("in a carousel that hides its overflow", `<div style="width:200px;overflow:hidden"><div style="margin-left:800px">`+save+`</div></div>`),
		Entry("behind a sticky column", `<div id=d style="width:400px;overflow:auto;white-space:nowrap">
			<i style="position:sticky;left:0;display:inline-block;width:260px;height:40px;vertical-align:top" onclick="tell('column')"></i>
			<span style="margin:0 900px">`+save+`</span></div><script>d.scrollLeft = 1100</script>`),
		Entry("in a right-to-left panel", `<div dir=rtl style="width:200px;overflow:auto"><div style="margin-right:900px">`+save+`</div></div>`),
		Entry("in a page that snaps", `<style>html{scroll-snap-type:y mandatory} section{height:100vh;scroll-snap-align:start}</style>
			<section></section><section></section><section>`+save+`</section><section></section>`),
		Entry("in a popover", `<div id=p popover>`+save+`</div><script>p.showPopover()</script>`),
		Entry("a card with another button at its centre", `<div role=button aria-label=Save style="display:grid;place-items:center;width:300px;height:200px"
			onclick="tell('saved')"><button onclick="tell('deleted')">Delete</button></div>`),
		Entry("a link that is stretched over its card", `<style>a::after{content:'';position:absolute;inset:0}</style>
			<div style="position:relative;padding:50px"><a href=# onclick="tell('saved')">Save</a></div>`),
		Entry("on a page that stops events at the window", `<script>for (const type of ['pointerdown', 'mousedown', 'mouseup'])
			addEventListener(type, event => event.stopImmediatePropagation(), true)</script>`+save),
		Entry("that acts on the press and leaves", `<button onmousedown="tell('saved'); this.remove()">Save</button>`),
		Entry("whose icon is redrawn at the press", `<button onpointerdown="this.firstChild.className = 'down'" onclick="tell('saved')"><b>Save</b></button>`),
		Entry("that shifts when the pointer arrives",
			`<div id=tip hidden style="height:60px" onclick="tell('tip')"></div><div onmouseover="tip.hidden = false">`+save+`</div>`),
	)

	DescribeTable("waits until the element is ready",
		func(html, later string) {
			site := visit(html)
			agent.Evaluate(`void setTimeout(() => {` + later + `}, 400)`)
			agent.Click("text=Save")
			hearsOnly(site, "saved")
		},
		Entry("there", `<template id=t>`+save+`</template>`, `document.body.append(t.content)`),
		Entry("visible", `<div id=d style="visibility:hidden">`+save+`</div>`, `d.style.visibility = ''`),
		Entry("uncovered", save+cover, `document.querySelector('#consent-banner').remove()`),
		Entry("enabled", `<button id=b aria-disabled=true onclick="tell(ariaDisabled ? 'early' : 'saved')">Save</button>`, `b.ariaDisabled = null`),
		Entry("no longer inert", `<main id=m inert>`+save+`</main>`, `m.inert = false`),
		Entry("replaced by an enabled twin", `<p id=p><button disabled>Save</button></p><template id=t>`+save+`</template>`, `p.replaceChildren(t.content)`),
	)

	It("reaches a button that is drawn anew between the check and the press", func() {
		site := visit(`<p id=p>` + save + `</p><script>p.addEventListener('pointerover', () => p.innerHTML += '', {once: true})</script>`)
		Expect(agent.Click("#save")).To(HavePrefix("Clicked"))
		hearsOnly(site, "saved")
	})

	It("lands on a page that a phone shows zoomed out", func() {
		agent.Do("browser_new_tab", nil)
		agent.Do("browser_emulate", args{"device": "iPhone 15"})
		site := visit(`<div style="margin:3000px 0 0 1500px">` + save + `</div>`)
		agent.Click("#save")
		agent.Do("browser_emulate", args{"reset": true})
		hearsOnly(site, "saved")
	})

	It("on a native select's option points to browser_fill, which works while the list is open", func() {
		site := visit(`<select onchange="tell(event.isTrusted && value)"><option>Small<option>Medium<option>Large</select>` + save)
		agent.Click("select")
		Expect(agent.Fails("browser_click", args{"selector": "text=Large"})).To(says("browser_fill"))
		agent.Fill("select", "Large")
		agent.Click("select")
		agent.Click("#save")
		hearsOnly(site, "Large", "saved")
	})

	It("waits until the element is at rest", func() {
		site := visit(`<button id=b onclick="tell(getAnimations().length ? 'moving' : 'at rest')">Save</button>`)
		agent.Evaluate(`void b.animate({translate: '600px'}, {duration: 600})`)
		agent.Click("#b")
		hearsOnly(site, "at rest")
	})

	It("sends the events of a real mouse, with a user's activation", func() {
		site := visit(`<button id=b>Go</button><script>const seen = [];
			for (const type of ['pointerover', 'pointerdown', 'mousedown', 'focus', 'pointerup', 'mouseup', 'click'])
				b.addEventListener(type, event => seen.push(event.isTrusted && type));
			b.addEventListener('click', () => tell(seen + ' ' + navigator.userActivation.isActive))</script>`)
		agent.Click("#b")
		hearsOnly(site, "pointerover,pointerdown,mousedown,focus,pointerup,mouseup,click true")
	})

	DescribeTable("takes a button, a count and modifiers",
		func(given args, reports ...any) {
			site := visit(`<button id=b>Go</button><script>b.onclick = b.ondblclick = b.oncontextmenu = e => {
				e.preventDefault(); tell([e.type, e.shiftKey && 'shift', e.altKey && 'alt'].filter(Boolean).join(' ')) }</script>`)
			given["selector"] = "#b"
			agent.Do("browser_click", given)
			agent.Click("#b")
			hearsOnly(site, append(reports, "click")...)
		},
		Entry("right", args{"button": "right"}, "contextmenu"),
		Entry("double", args{"count": 2}, "click", "click", "dblclick"),
		Entry("with keys held", args{"modifiers": []string{"Shift", "Alt"}}, "click shift alt"),
	)

	DescribeTable("refuses a stale ref, though a twin has taken the element's place",
		func(replace func(*rig.Site)) {
			site := visit(`<ul id=list><li>` + save + `</ul>`)
			ref := agent.Ref("Save")
			replace(site)
			Expect(agent.Ref("Save")).NotTo(Equal(ref))
			Expect(agent.Fails("browser_click", args{"selector": ref})).To(says(ref))
			hearsOnly(site)
		},
		Entry("after a new rendering", func(*rig.Site) { agent.Evaluate(`list.innerHTML += ''`) }),
		Entry("after a reload", func(*rig.Site) { agent.Do("browser_reload", nil) }),
		Entry("on another site", func(site *rig.Site) { agent.Navigate(site.URLAt("127.0.0.1", "/")) }),
	)

	It("keeps a ref while its element moves and changes", func() {
		site := visit(`<p>` + save + `</p><p id=far></p>`)
		ref := agent.Ref("Save")
		agent.Evaluate(`far.append(save); save.textContent = 'Keep'; document.body.prepend(document.createElement('input'))`)
		Expect(agent.Ref("Keep")).To(Equal(ref))
		agent.Click(ref)
		hearsOnly(site, "saved")
	})
})
