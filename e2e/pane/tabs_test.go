package pane_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("The tab bar", func() {
	It("opens what is typed, goes back and forward, reloads, stops and searches", func() {
		s := watch(redPage)
		own := rig.Serve(rig.Routes{
			"/":     rig.Page(`<body style="background:#00f"><script>tell("loaded")</script>`),
			"/slow": rig.Page(`<img src="/never">`), "/never": rig.Mute(),
		})
		s.person.Visit(fmt.Sprintf(" localhost:%d ", own.Port))
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("blue"))
		s.person.Press("Alt+r")
		Eventually(own.Told).Should(Equal([]string{"loaded", "loaded"}))
		s.person.Press("Alt+[")
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("red"))
		s.person.Press("Alt+]")
		Eventually(s.person.Address).Should(Equal(own.URL("/")))

		s.person.Visit(own.URL("/slow"))
		Eventually(own.Requests).Should(ContainElement("GET /never"))
		s.person.Finds("progressbar", "Loading")
		s.person.Click("button", "Stop")
		s.person.Finds("button", "Reload")

		s.person.Visit("a b&c")
		Eventually(s.person.Address).Should(Equal("https://duckduckgo.com/?q=a+b%26c"))
		s.person.Visit("file:///etc/passwd")
		s.person.Reads("URLs are refused")
		Expect(s.agent.Do("browser_list_tabs", nil)).NotTo(ContainSubstring("file:"))
	})

	It("reloads a page that has frozen", func() {
		s := watch(`<body style="height:100vh" onclick="tell('freezing'); for (;;);"><script>tell("loaded")</script>`)
		s.person.ClickAt(s.person.Page(50, 50))
		s.site.Hears("freezing")
		s.person.Type("abc")
		s.person.Click("button", "Reload")
		s.site.Hears("loaded", "loaded")
	})

	It("shares tabs with the agent, and shows titles as text beside their icons", func() {
		const title = `<img src=x onerror=alert(1)> & "co"`
		s := watchSite(rig.Serve(rig.Routes{
			"/":         rig.Page(`<title>` + title + `</title><link rel="icon" href="/icon.svg"><body style="background:#f00">`),
			"/icon.svg": rig.Respond(http.StatusOK, "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>`),
			"/second":   rig.Page(`<title>Second</title><body style="background:#0f0">`),
		}))
		Eventually(read[int]).WithArguments(s.person, `document.querySelector("img.favicon")?.naturalWidth ?? 0`).Should(Equal(7))
		s.person.Click("button", "New tab")
		s.person.Finds("button", title)
		s.person.Enter(s.site.URL("/second"))
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("green"))
		Expect(s.agent.Do("browser_list_tabs", nil)).To(ContainSubstring("Second"))

		s.person.Click("button", title)
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("red"))
		s.person.Press("Alt+w")
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("green"))
		s.person.Press("Alt+w")
		Eventually(s.person.Address).Should(BeEmpty(), "the last tab gives way to a blank one")
	})

	It("shows a site's certificate chain, and copies its address", func() {
		s := watchSite(rig.ServeTLS(rig.Routes{"/": rig.Page(redPage)}))
		s.person.Click("button", "Site information")
		s.person.Finds("list", "Certificate chain")
		Expect(s.person.Text()).To(And(ContainSubstring("Acme Co"), ContainSubstring("no trusted authority")))
		s.person.Photograph("site")
		s.person.Press("Escape")

		s.person.Click("button", "Share")
		s.person.Click("menuitem", "Copy Address")
		Eventually(s.person.Clipboard).Should(Equal(s.site.URL("/")))
	})

	It("finds, zooms, and opens DevTools on the page", func() {
		s := watch(`<button class="at" onclick="tell('hit')" style="left:200px;top:200px">needle</button>` +
			`<p class="at" style="top:3000px">Needle</p><script>onscroll = () => tell("scrolled")</script>`)
		s.person.ClickAt(s.person.Page(10, 10))
		s.person.Press("Alt+=", "Alt+=")
		Eventually(s.ask).WithArguments("innerWidth + ' ' + devicePixelRatio").Should(Equal("512 1.25"))
		Eventually(read[float64]).WithArguments(s.person, `document.querySelector(".picture canvas").clientWidth`).Should(BeNumerically("~", 640, 1))
		Eventually(func() []string {
			s.person.ClickAt(s.person.Page(490, 295))
			return s.site.Told()
		}).Should(ContainElement("hit"))
		s.person.Press("Alt+0")
		s.awaitFit()

		s.person.Press("Alt+f")
		s.person.Type("needle")
		s.person.Reads("2 matches")
		s.person.Press("Enter")
		s.site.Hears("scrolled")
		s.person.Photograph("find")
		s.person.Press("Escape")
		s.awaitFit()

		s.person.Press("F12")
		s.person.Finds("image", "Developer tools")
		Eventually(func() []string {
			s.person.Click("image", "Developer tools")
			s.person.Enter("tell('from DevTools')")
			return s.site.Told()
		}).WithPolling(rig.Patience / 60).WithTimeout(3 * rig.Patience).Should(ContainElement("from DevTools"))
		Eventually(read[bool]).WithArguments(s.person, `(e => e.firstChild.width == e.clientWidth && e.firstChild.height == e.clientHeight)(document.querySelector(".devtools"))`).Should(BeTrue())
		s.person.Photograph("devtools")
		Expect(strings.ToLower(s.agent.Do("browser_list_tabs", nil))).NotTo(ContainSubstring("devtools"))
		s.person.Press("F12")
		s.person.Misses("image", "Developer tools")
		s.awaitFit()
	})
})
