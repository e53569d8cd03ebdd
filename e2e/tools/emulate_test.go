package tools_test

import (
	"image"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("browser_emulate", func() {
	var site *rig.Site
	emulate := func(with args) string { return agent.Do("browser_emulate", with) }
	const facts = `[innerWidth + 'x' + innerHeight, 'ratio ' + devicePixelRatio, 'touch ' + (navigator.maxTouchPoints > 0),
		'dark ' + matchMedia('(prefers-color-scheme: dark)').matches, 'online ' + navigator.onLine].join()`

	BeforeEach(func() {
		site = rig.Serve(rig.Routes{"/": rig.Page(`<meta name=viewport content="width=device-width">` + save)})
		site.Handle("/who", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { site.Tell(r.UserAgent()) }))
		agent.Navigate(site.URL("/"))
	})
	JustAfterEach(func() { emulate(args{"reset": true}) })

	It("is a phone, across navigations, until it is reset", func() {
		Expect(emulate(args{"device": " iphone15 "})).To(says("iPhone 15"))
		agent.Navigate(site.URLAt("127.0.0.1", "/"))
		Expect(agent.Evaluate(facts)).To(says("393x659", "ratio 3", "touch true"))
		agent.Evaluate(`fetch('/who')`)
		agent.Click("#save")
		site.Hears(ContainSubstring("iPhone"), "saved")
		picture, _ := shoot(nil)
		Expect(picture.Bounds().Size()).To(Equal(image.Pt(393, 659)))

		emulate(args{"reset": true})
		Expect(agent.Evaluate(facts + ` + navigator.userAgent`)).To(And(says("1280x720", "ratio 1", "touch false"), omits("iPhone")))
	})

	It("keeps each setting while another changes", func() {
		emulate(args{"width": 500})
		Expect(emulate(args{"colorScheme": "dark"})).To(says("500×720", "dark"))
		Expect(agent.Evaluate(facts)).To(says("500x720", "dark true"))
	})

	It("goes offline and back", func() {
		const reach = `fetch('/who').then(() => 'reached', () => 'cut off')`
		emulate(args{"network": "offline"})
		Expect(agent.Evaluate(reach)).To(says("cut off"))
		Expect(agent.Evaluate(facts)).To(says("online false"))
		Expect(site.Told()).To(BeEmpty())
		emulate(args{"network": "online"})
		Expect(agent.Evaluate(reach)).To(says("reached"))
	})

	It("reaches cross-site frames, those that come later too", func() {
		site.Handle("/frame", rig.Page(`<script>onmessage = () => tell(location.hostname + ' dark ' + matchMedia('(prefers-color-scheme: dark)').matches + ' ' + /Pixel/.test(navigator.userAgent))</script>`))
		embed := func(host string) {
			agent.Evaluate(`new Promise(onload => document.body.append(Object.assign(document.createElement('iframe'), {onload, src: '` + site.URLAt(host, "/frame") + `'})))`)
		}
		embed("127.0.0.1")
		emulate(args{"device": "Pixel 5", "colorScheme": "dark"})
		embed("later.localhost")
		Eventually(func() []string {
			agent.Evaluate(`for (const i of [0, 1]) frames[i].postMessage(0, '*')`)
			return site.Told()
		}).Should(ContainElements("127.0.0.1 dark true true", "later.localhost dark true true"))
	})

	It("slows the network", func() {
		emulate(args{"network": "Slow 4G"})
		Expect(agent.Evaluate(`(async () => { const t = performance.now(); await fetch('/who'); return 'slow ' + (performance.now() - t > 400) })()`)).To(says("slow true"))
	})

	It("leaves other tabs alone", func() {
		emulate(args{"width": 500, "colorScheme": "dark"})
		agent.Do("browser_new_tab", args{"url": site.URL("/")})
		Expect(agent.Evaluate(facts)).To(says("1280x720", "dark false"))
	})

	It("names the choices, and changes nothing, when one argument is wrong", func() {
		Expect(agent.Fails("browser_emulate", args{"device": "Pixel 99", "colorScheme": "dark"})).To(says("Pixel 5"))
		Expect(agent.Fails("browser_emulate", args{"network": "5g", "width": 500})).To(says("offline"))
		Expect(agent.Fails("browser_emulate", args{"width": 1_000_000})).To(says("width"))
		Expect(agent.Evaluate(facts)).To(says("1280x720", "dark false"))
	})
})

var _ = It("The screen is never smaller than the view", func() {
	visit(``)
	Expect(agent.Evaluate(`screen.width + '×' + screen.height`)).To(says("1280×720"))
})
