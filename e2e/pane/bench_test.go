//go:build bench

package pane_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// stopwatch notes when a key goes down, and when each picture is handed to the screen, with its corner's colour.
var stopwatch = script(`
	drawn = [];
	addEventListener("keydown", event => { pressedAt = event.timeStamp }, true);
	const transfer = ImageBitmapRenderingContext.prototype.transferFromImageBitmap;
	const probe = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	ImageBitmapRenderingContext.prototype.transferFromImageBitmap = function (bitmap) {
		if (bitmap && window.ondrawn) probe.drawImage(bitmap, 8, 8, 1, 1, 0, 0, 1, 1);
		const dark = probe.getImageData(0, 0, 1, 1).data[0] < 128;
		transfer.call(this, bitmap);
		requestAnimationFrame(() => { drawn.push({dark, at: performance.now()}); window.ondrawn?.(drawn.at(-1)) });
	};`)

var _ = Describe("At 1280×800", Label("bench"), func() {
	var s *scene
	BeforeEach(func() {
		article := strings.Repeat(`<h2>A heading</h2><p>`+strings.Repeat("The quick brown fox jumps over the lazy dog. ", 25), 200)
		s = watch(`<div id="corner" style="position:fixed;width:32px;height:32px;background:#fff"></div>
			<input style="margin:40px" autofocus oninput="corner.style.background = value.length % 2 ? '#000' : '#fff'">`+article,
			stopwatch, screen(1720, 892, 1))
		s.person.dragDivider(-640)
		s.awaitFit()
		Expect(s.viewport()).To(Equal("1280x800"))
		s.person.ClickAt(s.person.Page(60, 50))
		time.Sleep(3 * time.Second) // The pool is starting its spare.
	})

	It("a key press reaches its pixel within 50 ms at the median", func() {
		var took []float64
		for press := range 101 {
			read[bool](s.person, fmt.Sprintf(`!!(shown = new Promise(done => ondrawn = ({dark, at}) => dark === %t && done(at - pressedAt)))`, press%2 == 0))
			s.person.Type("a")
			took = append(took, read[float64](s.person, "shown"))
			time.Sleep(time.Duration(80+press%17) * time.Millisecond) // A typist's pace, out of step with the screen.
		}
		slices.Sort(took)
		fmt.Printf("\nkey to pixel: median %.1f ms, 95th percentile %.1f ms\n", took[50], took[95])
		Expect(took[50]).To(BeNumerically("<=", 50))
	})

	It("scrolling shows 30 frames a second or more", func() {
		x, y := s.person.Page(640, 400)
		began, pace := read[float64](s.person, "performance.now()"), time.NewTicker(time.Second/60)
		for range 300 {
			<-pace.C
			s.person.Wheel(x, y, 20)
		}
		// Two pictures within one refresh of the screen count as one.
		rate := read[float64](s.person, fmt.Sprintf(`drawn.filter(({at}, i) => at > %[1]f && at - drawn[i - 1].at > 2).length * 1000 / (performance.now() - %[1]f)`, began))
		Eventually(s.ask).WithArguments("scrollY").Should(Equal("6000"))
		fmt.Printf("\nscrolling: %.1f frames a second\n", rate)
		Expect(rate).To(BeNumerically(">=", 30))
	})
})
