package tools_test

import (
	"bytes"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// shoot takes a screenshot, which must fit every client.
func shoot(with args) (picture image.Image, text string) {
	GinkgoHelper()
	reply := agent.Call("browser_screenshot", with)
	reply.OK()
	picture, _, err := image.Decode(bytes.NewReader(reply.Image))
	Expect(err).NotTo(HaveOccurred())
	Expect(len(reply.Image)).To(BeNumerically("<=", 700_000))
	Expect(max(picture.Bounds().Dx(), picture.Bounds().Dy())).To(BeNumerically("<=", 2000))
	return picture, reply.Text
}

// colourAt returns the nearest pure colour, such as "f00". Negative coordinates count from the far edge.
func colourAt(picture image.Image, x, y int) string {
	size := picture.Bounds().Size()
	r, g, b, _ := picture.At((x+size.X)%size.X, (y+size.Y)%size.Y).RGBA()
	return fmt.Sprintf("%x%x%x", r>>15*15, g>>15*15, b>>15*15)
}

var _ = Describe("browser_screenshot", func() {
	const stripes = `<body style="margin:0"><div style="height:2000px;background:#f00"></div>
		<div style="height:2000px;background:#0f0"></div><div style="height:500px;background:#00f"></div>`
	const card = `<div id=card style="margin:30px;width:200px;height:100px;background:#00f"></div>`

	It("shows the view as it is now", func() {
		visit(stripes)
		agent.Evaluate(`scrollTo(0, 2000)`)
		picture, _ := shoot(nil)
		Expect(picture.Bounds().Size()).To(Equal(image.Pt(1280, 720)))
		Expect(colourAt(picture, 5, 5)).To(Equal("0f0"))
		agent.Evaluate(`document.body.children[1].style.background = '#ff0'`)
		picture, _ = shoot(nil)
		Expect(colourAt(picture, 5, 5)).To(Equal("ff0"))
	})

	It("gives a tall page in slices at full size, and leaves it scrolled as it was", func() {
		visit(stripes)
		agent.Evaluate(`scrollTo(0, 700)`)
		offset := 0
		for _, want := range []string{"f00", "0f0", "00f"} {
			picture, text := shoot(args{"fullPage": true, "offset": offset})
			Expect([]string{colourAt(picture, 5, 5), colourAt(picture, 5, -5)}).To(HaveEach(want))
			Expect(picture.Bounds().Dx()).To(BeNumerically(">", 1200))
			offset = nextOffset(text)
		}
		Expect(offset).To(BeZero())
		Expect(agent.Fails("browser_screenshot", args{"fullPage": true, "offset": 9000})).To(says("4500"))
		Expect(agent.Evaluate(`scrollY + ' ' + innerHeight`)).To(says("700 720"))
	})

	DescribeTable("shows just an element",
		func(html string) {
			visitSite(rig.Routes{"/": rig.Page(html), "/card": rig.Page(card)})
			picture, _ := shoot(args{"selector": "#card"})
			Expect(picture.Bounds().Size()).To(Equal(image.Pt(200, 100)))
			Expect([]string{colourAt(picture, 2, 2), colourAt(picture, -3, -3)}).To(HaveEach("00f"))
		},
		Entry("in view", card),
		Entry("far below", `<div style="height:5000px"></div>`+card),
		Entry("on a wide page that runs from right to left", `<html dir=rtl><div style="width:3000px">`+card+`</div>`),
		Entry("in a scrolled panel", `<div style="height:200px;overflow:auto"><div style="height:900px"></div>`+card+`</div>`),
		Entry("in a cross-site frame", `<div style="height:1500px"></div><iframe style="margin-left:70px;border:9px solid" width=400 height=300 src="http://127.0.0.1:{{port}}/card"></iframe>`),
	)

	It("refuses an element that takes up no room", func() {
		visit(`<p id=gone hidden>Gone</p>`)
		Expect(agent.Fails("browser_screenshot", args{"selector": "#gone"})).To(mentions("hidden|not visible"))
	})

	It("fits a page of noise and a very wide page into the limits", func() {
		visit(`<body style="margin:0"><canvas id=c width=5000 height=2000></canvas><script>
			const pen = c.getContext('2d'), noise = pen.createImageData(5000, 2000), bytes = noise.data;
			for (let i = 0; i < bytes.length; i++) bytes[i] = i % 4 == 3 ? 255 : Math.random() * 256;
			pen.putImageData(noise, 0, 0)</script>`)
		shoot(nil)
		_, text := shoot(args{"fullPage": true})
		Expect(text).To(mentions("scaled"))
	})

	It("saves the whole page at full size, in the format of the path", func() {
		visit(stripes)
		for path, format := range map[string]string{"shots/page.png": "png", "shots/page.JPG": "jpeg"} {
			_, text := shoot(args{"fullPage": true, "path": path})
			Expect(text).To(says(path))
			saved, savedFormat, err := image.Decode(strings.NewReader(workspace.Read(path)))
			Expect(err).NotTo(HaveOccurred())
			Expect(savedFormat).To(Equal(format))
			Expect(saved.Bounds().Dy()).To(Equal(4500))
			Expect(colourAt(saved, 5, -5)).To(Equal("00f"))
		}
	})

	It("does not write a picture over a file of another kind", func() {
		workspace.Write("notes.txt", "mine")
		Expect(agent.Fails("browser_screenshot", args{"path": "notes.txt"})).To(says(".png"))
		Expect(workspace.Read("notes.txt")).To(Equal("mine"))
	})
})

var _ = DescribeTable("A screenshot says what an app's panel has scrolled away",
	func(given args) {
		visit(`<body style="margin:0;height:100vh;overflow:hidden"><main style="height:100%;overflow:auto"><p style="margin:0;height:5000px">Feed</main>`)
		Expect(agent.Do("browser_screenshot", given)).To(MatchRegexp(`main @e\d+ scrolls by itself, so 4280 px`))
	},
	Entry("of the whole page", args{"fullPage": true}),
	Entry("of the panel", args{"selector": "main"}),
)
