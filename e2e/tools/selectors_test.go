package tools_test

import (
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("Selectors", func() {
	const form = `<label for=card>Card number</label> <input id=card>
		<select aria-label=Month id=month><option>May<option>June</select>
		<button class=pay onclick="tell(getRootNode().querySelector('#card').value + ' ' + getRootNode().querySelector('#month').value)">Pay now</button>`
	const padding = `<div style="height:900px" onclick="tell('outside')"></div>`

	DescribeTable("of every kind reach",
		func(html string) {
			site := visitSite(rig.Routes{
				"/":       rig.Page(html),
				"/form":   rig.Page(form),
				"/low":    rig.Page(padding + form),
				"/shadow": rig.Page(`<div><template shadowrootmode=closed>` + form + `</template></div>`),
				"/middle": rig.Page(padding + `<iframe style="margin-left:70px;border:9px solid" src="http://bank.localhost:{{port}}/low"></iframe>`),
				"/return": rig.Page(`<iframe style="margin:30px" src="http://localhost:{{port}}/form"></iframe>`),
			})
			agent.WaitFor("Pay now")
			agent.Fill("label=Card number", "1")
			agent.Click("text=Pay now")
			agent.Do("browser_type", args{"selector": "#card", "text": "2"})
			agent.Click("button.pay")
			snapshot := agent.Snapshot()
			agent.Fill(rig.RefIn(snapshot, "Month"), "June")
			agent.Click(rig.RefIn(snapshot, "Pay now"))
			hearsOnly(site, "1 May", "12 May", "12 June")
		},
		Entry("the page itself", form),
		Entry("an open shadow root", `<div><template shadowrootmode=open>`+form+`</template></div>`),
		Entry("a closed shadow root that a script made",
			`<pay-form id=host></pay-form><template id=t>`+form+`</template><script>host.attachShadow({mode: 'closed'}).append(t.content)</script>`),
		Entry("a frame of the same site", padding+`<iframe style="padding:25px" src=/low></iframe>`),
		Entry("a frame that a script wrote",
			`<iframe id=f></iframe><template id=t>`+form+`</template><script>f.contentWindow.tell = tell; f.contentDocument.body.append(t.content)</script>`),
		Entry("a cross-site frame below the fold", padding+`<iframe src="http://127.0.0.1:{{port}}/low"></iframe>`),
		Entry("a sandboxed frame", `<iframe sandbox=allow-scripts src=/form></iframe>`),
		Entry("a sandboxed frame with its content inline", `<template id=t>`+form+`</template><iframe id=f sandbox=allow-scripts></iframe>
			<script>onmessage = e => tell(e.data); f.srcdoc = '<script>tell = x => parent.postMessage(x, "*")<\/script>' + t.innerHTML</script>`),
		Entry("a cross-site frame inside another", padding+`<iframe width=500 height=300 src="http://127.0.0.1:{{port}}/middle"></iframe>`),
		Entry("the page's own site, inside a cross-site frame", `<iframe width=500 height=300 src="http://127.0.0.1:{{port}}/return"></iframe>`),
		Entry("a scaled frame of the same site", `<iframe style="margin:90px;transform:scale(.5)" src=/form></iframe>`),
		Entry("a rotated and scaled cross-site frame",
			`<iframe style="margin:200px;transform:rotate(155deg) scale(1.4)" src="http://127.0.0.1:{{port}}/form"></iframe>`),
		Entry("a closed root in a cross-site frame in a closed root",
			`<div><template shadowrootmode=closed><iframe src="http://127.0.0.1:{{port}}/shadow"></iframe></template></div>`),
	)

	DescribeTable("choose the element that a person would mean",
		func(selector, html string) {
			site := visit(html)
			agent.Click(selector)
			hearsOnly(site, "saved")
		},
		Entry("the whole text before a part", "text=Save", `<button onclick="tell('draft')">Save draft</button>`+save),
		Entry("text in any case and spacing", "text=save all", `<button onclick="tell('saved')">Save
			<b>All</b></button>`),
		Entry("text with quotes in it", `text=Save "it's" \ all`, `<button onclick="tell('saved')">Save "it's" \ all</button>`),
		Entry("the text of a submit input", "text=Save", `<input type=submit value=Save onclick="tell('saved')">`),
		Entry("the visible one of two", "text=Save", `<button hidden>Save</button><script>'Save'</script>`+save),
		Entry("the visible one of two, by CSS", "button", `<nav style="display:none"><button>Menu</button></nav>`+save),
		Entry("a label that wraps its field", "label=Email", `<label>Email <input onclick="tell('saved')"></label><p>Email`),
		Entry("a label by reference", "label=Email", `<span id=l>Email</span><input aria-labelledby=l onclick="tell('saved')">`),
		Entry("a point", "xy=320,215", `<style>#save{position:fixed;left:300px;top:200px;height:30px}</style>`+save),
	)

	It("lists several matches with refs that work, and clicks none", func() {
		site := visitSite(rig.Routes{
			"/": rig.Page(`<p>Tea <button onclick="tell('tea')">Remove</button><p>Jam <button onclick="tell('jam')">Remove</button>
				<iframe src="http://127.0.0.1:{{port}}/inner"></iframe>`),
			"/inner": rig.Page(`Oats <button onclick="tell('oats')">Remove</button>`),
		})
		agent.WaitFor("Oats")
		refs := regexp.MustCompile(`@e\d+`).FindAllString(agent.Fails("browser_click", args{"selector": "text=Remove"}), -1)
		Expect(refs).To(HaveLen(3))
		hearsOnly(site)
		agent.Click(refs[1])
		agent.Click(refs[2])
		hearsOnly(site, "jam", "oats")
	})

	It("refuses a ref of a frame that has navigated, and reaches the frame's new page", func() {
		site := visitSite(rig.Routes{
			"/":     rig.Page(`<iframe src=/one></iframe>`),
			"/one":  rig.Page(`<a href="http://127.0.0.1:{{port}}/next">Continue</a>`),
			"/next": rig.Page(save),
		})
		ref := agent.Ref("Continue")
		agent.Click(ref)
		agent.Click("#save")
		Expect(agent.Fails("browser_click", args{"selector": ref})).To(says(ref))
		hearsOnly(site, "saved")
	})
})
