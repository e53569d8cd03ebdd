package machine_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// endless is a download that sends one chunk again and again, or with an empty one stalls.
func endless(chunk []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", "attachment; filename=endless.bin")
		_, err := w.Write(make([]byte, 4096))
		_ = http.NewResponseController(w).Flush()
		for err == nil && len(chunk) > 0 {
			_, err = w.Write(chunk)
		}
		<-r.Context().Done()
	}
}

var _ = Describe("A page that floods its browser", func() {
	var agent *rig.Agent
	BeforeEach(func() {
		home, calm := rig.NewHome(), rig.ServePage("<script>var note = 'still here'</script>")
		agent = home.Workspace().Agent()
		neighbour := home.Workspace().Agent()
		neighbour.Navigate(calm.URL("/"))
		DeferCleanup(func() { Expect(neighbour.Evaluate("note")).To(ContainSubstring("still here")) })
	})
	// awaitReply gathers replies until one has the words, since an effect may come late.
	awaitReply := func(first, words string) {
		GinkgoHelper()
		replies := first
		Eventually(func() string {
			replies += agent.Call("browser_evaluate", rig.Args{"expression": "0"}).Text
			return replies
		}, "3m", "200ms").Should(MatchRegexp(words))
	}

	It("with tabs gets 50", func() {
		site := rig.ServePage(`<script>const popups = []</script>
			<button onclick="popups.push(window.open('about:blank'))">Open</button>`)
		agent.Navigate(site.URL("/"))
		var last string
		for range 50 {
			last = agent.Click("button")
		}
		awaitReply(last, "50 tabs are open")
		Eventually(agent.Evaluate).WithArguments(`popups.filter(popup => popup && !popup.closed).length + " popups"`).Should(ContainSubstring("49 popups"))
		Expect(agent.Fails("browser_new_tab", nil)).To(ContainSubstring("browser_close_tab"))
	})

	It("with downloads gets 16 at once", func() {
		// Chromium opens six connections to one host, so each download has its own.
		var links strings.Builder
		for i := range 17 {
			fmt.Fprintf(&links, `<iframe data-src="http://host%d.localhost:{{port}}/file"></iframe>`, i)
		}
		site := rig.Serve(rig.Routes{"/file": endless(nil), "/": rig.Page(links.String() +
			`<button onclick="for (const frame of document.querySelectorAll('iframe')) frame.src = frame.dataset.src">Get</button>`)})
		agent.Navigate(site.URL("/"))
		awaitReply(agent.Click("button"), "16 downloads are running already")
	})

	It("with a file that never ends fills only that browser's disk", func() {
		site := rig.Serve(rig.Routes{"/": rig.Page(`<a href="/file">Get</a>`), "/file": endless(make([]byte, 1<<20))})
		agent.Navigate(site.URL("/"))
		awaitReply(agent.Click("a"), `"endless.bin" failed`)
	})
})
