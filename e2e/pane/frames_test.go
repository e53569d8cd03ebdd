package pane_test

import (
	"bytes"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

const animate = `document.body.animate({background: ["#f00", "#a00"]}, {duration: 500, iterations: Infinity}).id`

func (p *person) framesSeen() int { return read[int](p, "framesSeen") }

// awaitNoFrames passes once a whole while has gone by without a frame.
func (p *person) awaitNoFrames() {
	GinkgoHelper()
	last := -1
	Eventually(func() (still bool) {
		seen := p.framesSeen()
		still, last = seen == last, seen
		return still
	}).WithPolling(400 * time.Millisecond).Should(BeTrue())
}

var _ = Describe("Frames", func() {
	It("are sharp on a HiDPI screen, and clicks land where they are aimed", func() {
		s := watch(`<div style="height:100px;background:repeating-linear-gradient(90deg,#000 0 .5px,#fff .5px 1px)"></div>
			<div style="height:2000px;background:#f00"></div>
			<script>onscrollend = () => tell("scrolled"); onclick = e => tell(e.x + "," + e.y)</script>`, screen(1100, 400, 2))
		contrast := `{
			const probe = new OffscreenCanvas(2, 1).getContext("2d");
			probe.drawImage(document.querySelector(".picture canvas"), -40, -40);
			const pixels = probe.getImageData(0, 0, 2, 1).data;
			Math.abs(pixels[0] - pixels[4]);
		}`
		Eventually(read[int]).WithArguments(s.person, contrast).Should(BeNumerically(">", 200))
		s.person.ClickAt(s.person.Page(123, 45))
		s.site.Hears("123,45")

		x, y := s.person.Page(123, 45)
		s.person.Wheel(x, y, 20)
		s.site.Hears("scrolled")
		Eventually(s.person.Pixel).WithArguments(50, 90).Should(Equal("red"))
		s.awaitFit()
		Eventually(read[int]).WithArguments(s.person, contrast).Should(BeNumerically(">", 200), "sharp again after the wheel")

		s.person.Click("button", "Toggle browser")
		Eventually(s.ask).WithArguments("innerWidth + ' ' + devicePixelRatio").Should(Equal("1280 1"))
		s.agent.Click("xy=1250,90")
		s.site.Hears("1250,90")
	})

	It("leave the agent's screenshots whole, and fit a viewport that it has pinned", func() {
		s := watch(`<div style="height:1400px;background:#f00"></div><div style="height:100px;background:#00f"></div>
			<script>onclick = e => tell("at " + Math.round(e.x / 10))</script>`)
		s.agent.Evaluate(animate)
		shot, _, err := image.Decode(bytes.NewReader(s.agent.Call("browser_screenshot", rig.Args{"fullPage": true}).Image))
		Expect(err).NotTo(HaveOccurred())
		Expect(shot.Bounds().Dy()).To(Equal(1500))
		red, _, blue, _ := shot.At(50, 1450).RGBA()
		Expect(blue).To(BeNumerically(">", 4*red))
		s.awaitFit()

		s.agent.Do("browser_emulate", rig.Args{"width": 1280, "height": 400})
		Eventually(func() float64 { return s.person.Finds("image", "Browser view").Height }).Should(BeEquivalentTo(200))
		s.person.ClickAt(s.person.Page(500, 50))
		s.site.Hears("at 100")
	})

	It("keep the browser awake while they are shown, and let it sleep afterwards", func() {
		s := watch(redPage)
		s.workspace.Set("suspend_after", "100ms")
		status := func() string { return s.workspace.Run("status", "--json").OK() }
		Consistently(status).WithTimeout(500 * time.Millisecond).WithPolling(100 * time.Millisecond).ShouldNot(ContainSubstring("suspended"))
		s.person.Click("button", "Toggle browser")
		Eventually(status).WithPolling(100 * time.Millisecond).Should(ContainSubstring("suspended"))
		s.person.Click("button", "Toggle browser")
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("red"))
	})

	It("cost nothing for a still page, a hidden window or a closed pane", func() {
		s := watch(redPage, countingFrames)
		s.person.awaitNoFrames()
		s.agent.Evaluate(animate)
		moving := func() { Eventually(s.person.framesSeen).Should(BeNumerically(">", s.person.framesSeen()+3)) }
		moving()

		setVisibility := func(state string) {
			read[bool](s.person, `Object.defineProperty(document, "visibilityState", {value: "`+state+`", configurable: true}),
				document.dispatchEvent(new Event("visibilitychange"))`)
		}
		setVisibility("hidden")
		s.person.awaitNoFrames()
		setVisibility("visible")
		moving()

		s.person.Click("button", "Toggle browser")
		s.person.awaitNoFrames()
		Eventually(s.viewport).Should(Equal("1280x720"))
	})

	It("do not queue for a pane that has stalled, which gets the newest when it recovers", func() {
		s := watch(redPage, countingFrames)
		read[bool](s.person, `stall = Promise.withResolvers(), held = 0,
			createImageBitmap = (decode => blob => (held++, stall.promise.then(() => decode(blob))))(createImageBitmap), true`)
		s.agent.Evaluate(animate)
		for range 10 {
			s.agent.Evaluate(`new Promise(requestAnimationFrame)`)
		}
		s.agent.Evaluate(`document.getAnimations()[0].cancel(), document.body.style.background = "#00f"`)
		Expect(s.agent.Call("browser_screenshot", rig.Args{}).Image).NotTo(BeEmpty())
		Expect(read[int](s.person, "held")).To(BeNumerically("<=", 2))

		read[bool](s.person, "stall.resolve(), true")
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("blue"))
	})
})
