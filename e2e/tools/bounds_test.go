package tools_test

import (
	"bytes"
	"fmt"
	"image"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"porthole/e2e/internal/proc"
	"porthole/e2e/internal/rig"
)

func fitsAClient() types.GomegaMatcher {
	return WithTransform(func(reply string) int { return len(reply) }, BeNumerically("<=", maxReplyBytes))
}

var _ = Describe("Replies", func() {
	DescribeTable("continue at the offset that they give, and lose nothing",
		func(tool string) {
			const rows = 900
			var page strings.Builder
			for i := range rows {
				fmt.Fprintf(&page, `<p><a href="/%d">項目 😀😀😀😀 №%d№</a></p>`+"\n", i, i)
			}
			visit(page.String())

			seen, parts := map[string]int{}, 0
			for offset := 0; parts == 0 || offset > 0; parts++ {
				Expect(parts).To(BeNumerically("<", 20))
				reply := agent.Do(tool, args{"offset": offset})
				Expect(reply).To(And(fitsAClient(), omits("\ufffd")))
				for _, row := range regexp.MustCompile(`№\d+№`).FindAllString(reply, -1) {
					seen[row]++
				}
				offset = nextOffset(reply)
			}
			Expect(parts).To(BeNumerically(">", 1))
			Expect(seen).To(HaveLen(rows))
			Expect(seen).To(HaveEach(1))
		},
		Entry(nil, "browser_snapshot"),
		Entry(nil, "browser_get_text"),
		Entry(nil, "browser_get_html"),
		Entry(nil, "browser_get_links"),
	)

	It("say that an offset is beyond the end", func() {
		visit(`<p>Short`)
		Expect(agent.Call("browser_get_text", args{"offset": 90_000}).Text).To(mentions("offset|end"))
	})

	It("hold no half of a surrogate pair, wherever the page puts one", func() {
		site := rig.ServePage(`<button id=b></button><script>const half = 'cut\ud83d'; document.title = b.textContent = half;
			b.onclick = () => { b.after(half + ' again'); alert(half) }</script>`)
		for _, reply := range []string{
			agent.Navigate(site.URL("/")), agent.Click("#b"), agent.Evaluate(`({[half]: half})`),
			agent.Do("browser_get_text", nil), agent.Do("browser_get_html", args{"selector": "#b"}), agent.Do("browser_list_tabs", nil),
		} {
			Expect(reply).To(says("cut"))
		}
	})

	It("hold a slice of a tall and noisy page that fits a client", func() {
		visit(`<canvas id=c width=1200 height=2400 style="display:block;margin-bottom:30000px"></canvas><script>
			const noise = new ImageData(1200, 2400), context = c.getContext('2d');
			noise.data.forEach((_, i) => noise.data[i] = i % 4 === 3 ? 255 : Math.random() * 256);
			context.putImageData(noise, 0, 0)</script>`)
		reply := agent.Call("browser_screenshot", args{"fullPage": true})
		size, _, err := image.DecodeConfig(bytes.NewReader(reply.Image))
		Expect(err).NotTo(HaveOccurred())
		Expect(max(size.Width, size.Height)).To(BeNumerically("<=", 2000))
		Expect(len(reply.Image)).To(BeNumerically("<=", 700<<10))
		Expect(nextOffset(reply.Text)).To(BeNumerically(">", 0))
	})
})

// These have a harness of their own, so that its peak memory is theirs.
var _ = Describe("A bounded reply says what was cut, and the harness stays under 150 MiB", Ordered, ContinueOnFailure, func() {
	var (
		home *rig.Home
		big  *rig.Agent
	)
	wasCut := mentions("offset|cut|more|dropped")

	BeforeAll(func() {
		home = rig.NewHome()
		big = home.Workspace().Agent()
	})

	AfterEach(func() { Expect(proc.PeakMiB(home.HarnessPID())).To(BeNumerically("~", 75, 74)) })

	It("on a page of 100,000 elements", func() {
		site := rig.ServePage(strings.Repeat(`<div><b>Part</b> <i>7.50</i> <a href=#>Edit</a></div>`, 25_000) + save)
		Expect(big.Navigate(site.URL("/"))).To(fitsAClient())
		for _, tool := range []string{"browser_snapshot", "browser_get_text", "browser_get_html", "browser_get_links"} {
			Expect(big.Do(tool, nil)).To(And(fitsAClient(), says("Edit"), wasCut), tool)
		}
		Expect(big.Fails("browser_click", args{"selector": "text=Edit"})).To(And(fitsAClient(), MatchRegexp(`25,?000|more`)))
		big.Click("#save")
		site.Hears("saved")
	})

	It("for a value of 20 MB", func() {
		big.Navigate(rig.ServePage(`<p id=p hidden></p><script>const huge = 'é'.repeat(10e6)</script>`).URL("/"))
		Expect(big.Evaluate(`huge`)).To(And(fitsAClient(), says("ééé"), wasCut))
		Expect(big.Evaluate(`Array.from({length: 1e6}, (_, id) => ({id}))`)).To(And(fitsAClient(), wasCut))
		Expect(big.Fails("browser_evaluate", args{"expression": `throw new Error(huge.slice(0, 1e6))`})).To(fitsAClient())
		big.Evaluate(`void (p.textContent = huge)`)
		Expect(big.Do("browser_get_html", args{"selector": "#p"})).To(And(fitsAClient(), wasCut))
	})

	It("after 100,000 log lines", func() {
		site := rig.ServePage(`<script>const flood = async () => {
			for (let i = 0; i < 1e5; i++) { console.log('line ' + i); if (i % 2000 === 0) await new Promise(next => setTimeout(next)) } }</script>`)
		big.Navigate(site.URL("/"))
		big.Evaluate(`void flood()`)
		// The calls also keep the browser from being suspended.
		Eventually(func() string { return big.Call("browser_console", nil).Text }, 3*time.Minute, time.Second/2).Should(And(fitsAClient(), says("line 99999"), wasCut))
	})
})
