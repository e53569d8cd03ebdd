package pane_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// chooseFile answers the file chooser that a press of the button opens in the person's own browser.
func (p *person) chooseFile(button, path string) {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(p.ctx, rig.Patience)
	defer cancel()
	call(p, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	choosers := chromedp.Events(ctx, page.FileChooserOpened)
	p.Click("button", button)
	for chooser, err := range choosers {
		Expect(err).NotTo(HaveOccurred())
		call(p, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, BackendNodeID: chooser.BackendNodeID})
		return
	}
}

var _ = Describe("What a page asks of the person", func() {
	It("shows dialogs as text, and passes on the answers", func() {
		s := watch(`<button class="at" onclick="alert('<b>one</b>'); tell(confirm('two')); tell(prompt('three', 'draft'))">`)
		s.person.ClickAt(s.person.Page(20, 20))
		s.person.Reads("<b>one</b>")
		s.person.Click("button", "OK")
		s.person.Reads("two")
		s.person.Press("Escape")
		s.site.Hears("false")
		s.person.Reads("three")
		s.person.Photograph("prompt")
		s.person.Press("End")
		s.person.Enter("!")
		s.site.Hears("draft!")
	})

	It("signs in with HTTP authentication, and through a popup", func() {
		s := watch(`<a class="at" href="/private">private</a>
			<button class="at" style="top:100px" onclick="open('/login', 'login', 'width=400,height=300')"></button>
			<script>onmessage = e => tell(e.data)</script>`)
		s.site.Handle("/login", rig.Page(placed+`<body style="background:#0f0"><button class="at" onclick="opener.postMessage('token'); window.close()">`))
		s.site.Handle("/private", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if user, password, given := r.BasicAuth(); given {
				s.site.Tell(user + ":" + password)
				return
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="Staging"`)
			w.WriteHeader(http.StatusUnauthorized)
		}))

		s.person.ClickAt(s.person.Page(20, 120))
		Eventually(s.person.Pixel).WithArguments(300, 100).Should(Equal("green"))
		s.person.ClickAt(s.person.Page(20, 20))
		s.site.Hears("token")
		Eventually(s.person.Address).Should(Equal(s.site.URL("/")))

		s.person.ClickAt(s.person.Page(20, 10))
		s.person.Click("textbox", "User name")
		s.person.Type("ada")
		s.person.Press("Tab")
		s.person.Enter("pä ss")
		s.site.Hears("ada:pä ss")
	})

	It("uploads the person's file, saves a download, and obeys the switches for both", func() {
		s := watch(`<input class="at" type="file" onchange="files[0].text().then(t => tell(files[0].name + ':' + t)).then(() => value = '')">
			<a class="at" style="top:100px" href="/report">report</a>`)
		s.site.Handle("/report", rig.Attachment("report.csv", "a,b"))
		own := GinkgoT().TempDir()
		photo := filepath.Join(own, "my photo.txt")
		Expect(os.WriteFile(photo, []byte("pixels"), 0o600)).To(Succeed())
		_, err := chromedp.CallBrowser(outer, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
			Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: own,
		})
		Expect(err).NotTo(HaveOccurred())

		s.person.ClickAt(s.person.Page(20, 10))
		s.person.chooseFile("Choose File…", photo)
		s.site.Hears("my photo.txt:pixels")
		s.person.Misses("button", "Choose File…")

		s.person.ClickAt(s.person.Page(20, 110))
		s.person.Click("button", "Downloads")
		Eventually(read[bool]).WithArguments(s.person, `!!document.querySelector(".downloads button:enabled")`).Should(BeTrue())
		s.person.Click("button", "Save report.csv")
		Eventually(os.ReadFile).WithArguments(filepath.Join(own, "report.csv")).Should(BeEquivalentTo("a,b"))
		s.person.Press("Escape")

		s.person.Click("button", "Browser settings")
		s.person.Click("switch", "Allow uploads")
		s.person.Click("switch", "Allow downloads")
		Eventually(read[int]).WithArguments(s.person, `document.querySelectorAll("dialog :checked").length`).Should(BeZero())
		s.person.Click("button", "Done")
		Expect(s.workspace.Run("settings").OK()).To(And(MatchRegexp(`uploads\W+(false|off)`), MatchRegexp(`downloads\W+(false|off)`)))
		s.person.ClickAt(s.person.Page(20, 10))
		s.person.chooseFile("Choose File…", photo)
		Eventually(s.person.Text).Should(MatchRegexp(`(?i)uploads.*off`))
		Expect(s.person.Text()).NotTo(ContainSubstring(`"error"`), "the refusal is shown as words, not as JSON")
		Expect(s.site.Told()).To(HaveLen(1))
	})
})
