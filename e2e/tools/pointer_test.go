package tools_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("The pointer", func() {
	It("opens a menu of two levels by hovering, and shows what appeared", func() {
		site := visit(`<style>li ul{display:none} li:hover > ul{display:block}</style>
			<ul><li><button>File</button><ul><li><button>Export</button><ul><li><a href=# onclick="tell('pdf')">As PDF</a></ul></ul></ul>`)
		first := agent.Do("browser_hover", args{"selector": "text=File"})
		second := agent.Do("browser_hover", args{"selector": rig.RefIn(first, "Export")})
		agent.Click(rig.RefIn(second, "As PDF"))
		hearsOnly(site, "pdf")
	})

	It("does not hover over the next page from where it was left", func() {
		const menu = `<style>button:hover + p{display:block} p{display:none}</style><button>File</button><p>Export</p>`
		visit(menu)
		Expect(agent.Do("browser_hover", args{"selector": "button"})).To(says("Export"))
		visit(menu)
		agent.Evaluate(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
		Expect(agent.Do("browser_snapshot", nil)).To(omits("Export"))
	})

	It("shows a tooltip that comes after a short delay", func() {
		visit(`<button onmouseenter="setTimeout(() => tip.hidden = false, 60)">Info</button><p id=tip role=tooltip hidden>Billed yearly</p>`)
		Expect(agent.Do("browser_hover", args{"selector": "text=Info"})).To(says("Billed yearly"))
	})

	const card = `<div id=from draggable=true ondragstart="event.dataTransfer.setData('x/task', 'dropped')">Task</div>`
	const column = `<div id=to style="height:60px" ondragover="event.preventDefault()" ondrop="tell(event.dataTransfer.getData('x/task'))">Done</div>`
	const gap = `<div style="height:2500px"></div>`
	// As in the popular libraries: a drag starts after some distance, and finds its target on later moves, once a frame.
	const pointerDriven = `<div id=from style="width:80px;user-select:none">Task</div><div id=to style="margin:200px;height:60px">Done</div><script>
		let start, active, over;
		from.onpointerdown = event => start = event;
		onpointermove = event => {
			if (!start || event.buttons !== 1) return;
			if (active) requestAnimationFrame(() => over = document.elementFromPoint(event.x, event.y));
			active ||= Math.hypot(event.x - start.x, event.y - start.y) > 8;
		};
		onpointerup = () => { if (start) tell(over === to ? 'dropped' : 'missed'); start = null }</script>`

	DescribeTable("drags, and lets go",
		func(html string) {
			site := visit(html + save)
			agent.Do("browser_drag", args{"selector": "#from", "to": "#to"})
			agent.Click("#save")
			hearsOnly(site, "dropped", "saved")
		},
		Entry("with HTML drag and drop", card+`<br><br>`+column),
		Entry("to a target far below", card+gap+column),
		Entry("into a closed shadow root", card+`<br><div><template shadowrootmode=closed>`+column+`</template></div>`),
		Entry("with pointer events", pointerDriven),
		Entry("to a zone that appears with the drag", card+`<div id=zone hidden>`+column+`</div><script>ondragstart = () => setTimeout(() => zone.hidden = false)</script>`),
		Entry("a row whose target slides when the pointer enters", card+`<br>`+column+`<script>to.ondragenter = () => to.style.padding = '20px'</script>`),
	)

	DescribeTable("drags inside a cross-site frame",
		func(html string) {
			site := visitSite(rig.Routes{
				"/":      rig.Page(`<iframe style="margin:60px" width=700 height=500 src="http://127.0.0.1:{{port}}/board"></iframe>`),
				"/board": rig.Page(html),
			})
			agent.Do("browser_drag", args{"selector": "#from", "to": "#to"})
			hearsOnly(site, "dropped")
		},
		Entry("with HTML drag and drop", card+`<br><br>`+column),
		Entry("with pointer events", pointerDriven),
	)

	It("does not claim a drop that the target refused", func() {
		site := visit(card + `<p id=to ondrop="tell('dropped')">Locked</p>`)
		Expect(agent.Call("browser_drag", args{"selector": "#from", "to": "#to"}).Text).To(mentions("accept|refus|not change"))
		hearsOnly(site)
	})

	It("drags between two points of a canvas", func() {
		site := visit(`<canvas style="position:fixed;inset:0" width=600 height=400
			onmousedown="tell('down ' + [event.x, event.y])" onmouseup="tell('up ' + [event.x, event.y])"></canvas>`)
		agent.Do("browser_drag", args{"selector": "xy=40,50", "to": "xy=300,250"})
		hearsOnly(site, "down 40,50", "up 300,250")
	})

	DescribeTable("scrolls",
		func(given args, question, expected string) {
			site := visit(`<style>*{scroll-behavior:smooth}</style>
				<div id=panel style="height:100px;width:300px;overflow:auto"><div style="height:2000px;width:2000px">Wide</div></div>` +
				gap + `<p id=end>The end</p>`)
			agent.Do("browser_scroll", given)
			agent.Evaluate(`tell(` + question + `)`)
			hearsOnly(site, expected)
		},
		Entry("the page", args{"y": 600}, `[scrollY, panel.scrollTop]`, "600,0"),
		Entry("a panel", args{"selector": "#panel", "x": 150, "y": 250}, `[scrollY, panel.scrollLeft, panel.scrollTop]`, "0,150,250"),
		Entry("to an element", args{"selector": "#end"}, `end.getBoundingClientRect().bottom <= innerHeight`, "true"),
	)

	It("shows what a scroll loaded", func() {
		visitSite(rig.Routes{
			"/": rig.Page(gap + `<p id=more>…</p><script>new IntersectionObserver(async ([entry]) => {
				if (entry.isIntersecting) more.textContent = await (await fetch('/more')).text() }).observe(more)</script>`),
			"/more": rig.Respond(200, "text/plain", "Older posts"),
		})
		Expect(agent.Do("browser_scroll", args{"y": 5000})).To(says("Older posts"))
	})
})

var _ = It("browser_scroll turns the wheel over a page that draws its own scrolling", func() {
	site := visit(`<script>onwheel = event => tell(event.deltaY)</script>`)
	Expect(agent.Do("browser_scroll", args{"y": 1500})).To(says("wheel"))
	hearsOnly(site, "1500")
})

var _ = It("browser_drag takes a move for success when the list sorts without a drop", func() {
	visit(`<ul><li id=card draggable=true>Card</ul><ul id=done style="height:200px" ondragenter="this.append(card)"></ul>`)
	Expect(agent.Do("browser_drag", args{"selector": "#card", "to": "#done"})).To(says("now number 1 in ul#done"))
})
