package tools_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("Text that CSS generates", func() {
	DescribeTable("is read",
		func(html string) {
			visitSite(rig.Routes{"/": rig.Page(html), "/state.css": rig.Respond(http.StatusOK, "text/css", `b::after{content:"Overdue"}`)})
			Expect(agent.Snapshot()).To(says(`"Invoice Overdue"`))
			Expect(agent.Do("browser_get_text", nil)).To(says("Invoice Overdue"))
			agent.Do("browser_wait_for", args{"text": "Invoice Overdue", "timeout": 0})
		},
		Entry("from a string", `<style>p:before{content:"Invoice "}</style><p>Overdue`),
		Entry("from an attribute", `<style>@media screen{p{& > ::after{content:attr(data-state)}}}</style><p>Invoice <b data-state=Overdue></b>`),
		Entry("from an icon's wording", `<style>b::after{content:"\f071" / "Overdue"}</style><p>Invoice <b></b>`),
		Entry("from another site's sheet", `<link rel=stylesheet href="//127.0.0.1:{{port}}/state.css"><p>Invoice <b></b>`),
		Entry("in a shadow root", `<p>Invoice <span><template shadowrootmode=open><style>:host::after{content:"Overdue"}</style></template></span>`),
	)

	DescribeTable("is left out as an ornament, or when hidden by",
		func(css string) {
			visit(`<style>p::before{content:"\f071›"} p::after{content:"Tooltip";display:block;` + css + `}</style><p>Invoice`)
			Expect(agent.Snapshot()).To(HaveSuffix(`"Invoice"`))
		},
		Entry("fading", `opacity:0`),
		Entry("a transform", `transform:scaleY(0)`),
		Entry("a scale", `scale:0`),
		Entry("clipping", `height:0;overflow:hidden`),
		Entry("its font", `font-size:0`),
	)

	It("gives a number its sign, and marks a counter", func() {
		visit(`<style>b::before{content:"-"} i::after{content:counters(x, "a") " items"}</style><p><b>50</b> <b>Tea</b> <i></i>`)
		Expect(agent.Snapshot()).To(says(`"-50 Tea # items"`))
	})

	It("follows a sheet that is replaced", func() {
		visit(`<p>Hat <b></b><i></i></p><button onclick="sheet.replaceSync(` + "`i::after{content:'Sold out'}`" + `)">Go</button>
			<script>const sheet = new CSSStyleSheet; sheet.replaceSync('b::after{content:"New"}'); document.adoptedStyleSheets = [sheet]</script>`)
		Expect(agent.Click("button")).To(says(`+ "Hat Sold out"`))
		agent.Do("browser_hover", args{"selector": "text=sold"})
	})

	It("names a button, and shows in the effects", func() {
		visit(`<style>button::after{content:"Follow"} .on::after{content:"Following"}</style><button onclick="className = 'on'"></button>`)
		Expect(agent.Click("text=Follow")).To(says(`~ button "Following"`))
	})
})

var _ = Describe("What only a listener makes clickable", func() {
	const listen = `<script>const listen = (e, words) => e.addEventListener('click', () => tell(words))</script>`

	DescribeTable("gets a ref",
		func(html, name string) {
			site := visit(listen + html + `<script>listen(it, 'hit')</script>`)
			agent.Click(regexp.MustCompile(`@e\d+`).FindString(lineWith(agent.Snapshot(), name)))
			hearsOnly(site, "hit")
		},
		Entry("with a text", `<div id=it>Archive</div>`, "Archive"),
		Entry("with none", `<i id=it style="display:inline-block;width:20px;height:20px"></i>`, "clickable"),
		Entry("as a picture", `<svg id=it aria-label=Close width=20 height=20></svg>`, "Close"),
		Entry("as a heading", `<h3 id=it>Shipping</h3>`, "Shipping"),
		Entry("as a row", `<table><tr id=it><td>Ada<td>Paid</table>`, "Ada"),
		Entry("on a large page", `<span id=it>Archive</span>`+strings.Repeat(`<p><b>x</b>`, 1000), "Archive"),
	)

	It("leaves a large page alive through many readings", func() {
		visit(listen + `<span id=it>Archive</span><script>listen(it)</script>` + strings.Repeat(`<p><b>x</b>`, 1000))
		for range 10 {
			Expect(agent.Snapshot()).To(says(`clickable "Archive"`))
		}
	})

	It("gets one in the effects that bring it", func() {
		site := visit(listen + `<button onclick="const e = document.createElement('div'); e.append('Undo'); listen(e, 'undone'); this.after(e)">Go</button>`)
		reply := agent.Click("button")
		Expect(reply).To(And(says(`+ clickable "Undo"`), omits(`- "Undo"`)))
		agent.Click(rig.RefIn(reply, "Undo"))
		hearsOnly(site, "undone")
	})

	It("is no effect of an action when its listener came before", func() {
		visit(listen + `<div id=it>Archive</div><button onclick="this.after(document.createElement('div'))">Go</button>`)
		agent.Evaluate(`listen(it)`)
		Expect(agent.Click("button")).To(omits("Archive"))
		Expect(agent.Snapshot()).To(says(`clickable "Archive"`))
	})

	It("is not the list that listens for its items", func() {
		visit(listen + `<div id=it><div>Ada</div><div>Grace</div></div><script>listen(it)</script>`)
		Expect(agent.Snapshot()).To(Equal("\"Ada\"\n\"Grace\""))
	})
})

var _ = DescribeTable("An area of an image map is a link",
	func(shape string) {
		site := visit(`<p style="height:2000px"></p><img alt=Map usemap=#m width=300 height=200 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
			<map name=m><area alt=North href=# coords=0,0,300,50 onclick="tell('north')"><area alt=South href=# onclick="tell('south')" ` + shape + `></map>`)
		agent.Click(rig.RefIn(agent.Snapshot(), "South"))
		agent.Click("text=North")
		hearsOnly(site, "south", "north")
	},
	Entry("as a circle", `shape=circle coords=40,160,20`),
	Entry("as a thin hook", `shape=poly coords=0,60,300,60,300,200,280,200,280,75,0,75`),
	Entry("as a polygon", `shape=poly coords=200,200,300,200,300,120`),
)

var _ = Describe("A closed root that comes late to an element with text", func() {
	const attach = `card.attachShadow({mode: 'closed'}).innerHTML = next.innerHTML`
	var site *rig.Site
	BeforeEach(func() {
		site = visit(`<div id=card>Plan</div><button onclick="` + attach + `">Go</button><template id=next><slot></slot>` + save + `</template>`)
	})

	It("is in the effects", func() {
		agent.Click(rig.RefIn(agent.Click("text=Go"), "Save"))
		hearsOnly(site, "saved")
	})

	It("is in the next snapshot", func() {
		agent.Evaluate(`void (` + attach + `)`)
		Expect(agent.Snapshot()).To(says(`button "Save"`))
	})

	It("is searched, even if it takes no more room", func() {
		agent.Evaluate(`void (card.attachShadow({mode: 'closed'}).innerHTML = 'Paid')`)
		agent.Do("browser_wait_for", args{"text": "Paid", "timeout": 0})
	})
})

var _ = It("A form works whatever its fields are named after", func() {
	site := visit(`<form id=f style="overflow:auto" onsubmit="tell(email.value); return false"><label>Email <input id=email></label><button>Send</button></form>
		<script>const f = document.forms[0], add = Element.prototype.append.bind(f)
		for (const name in HTMLFormElement.prototype) add(Object.assign(document.createElement('input'), {name, type: 'hidden'}))</script>`)
	Expect(agent.Snapshot()).To(says(`textbox "Email"`))
	for _, tool := range []string{"browser_snapshot", "browser_get_text", "browser_get_html", "browser_get_links", "browser_inspect", "browser_hover", "browser_scroll", "browser_screenshot"} {
		agent.Do(tool, args{"selector": "form"})
	}
	agent.Fill("form", "ada@example.test")
	agent.Click("text=Send")
	hearsOnly(site, "ada@example.test")
})

var _ = It("A value of 900 KB is read back whole", func() {
	site := visit(`<textarea oninput="tell(value.length)"></textarea>`)
	value := strings.Repeat(strings.Repeat(`"ab" `, 1200)+"😀", 150)
	Expect(agent.Fill("textarea", value)).To(omits("holds"))
	hearsOnly(site, fmt.Sprint(6002*150))
})

var _ = It("A typed password is masked under any name", func() {
	const secret = "c0rrect horse&"
	site := visitSite(rig.Routes{"/": rig.Page(`<input type=password id=p><button onclick="console.error('tried', p.value); this.after('Not ' + p.value);
		fetch('/in?k=' + encodeURIComponent(p.value), {method: 'POST', body: JSON.stringify([p.value])}); tell(p.value)">Go</button>`)})
	agent.Do("browser_type", args{"selector": "input", "text": secret})
	masked := And(says("***"), omits("c0rrect", "horse"))
	Expect(agent.Click("button")).To(masked)
	hearsOnly(site, secret)
	for _, tool := range []string{"browser_snapshot", "browser_get_html", "browser_console", "browser_network"} {
		Expect(agent.Do(tool, nil)).To(masked)
	}
	Expect(agent.Do("browser_network", args{"urlPattern": "/in", "format": "full"})).To(masked)
})
