package pane_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// clippedControls names the controls of the bars that are cut off or covered.
const clippedControls = `[...document.querySelectorAll(".toolbar :is(button, input), .tab-bar > button, .tab.active input")].filter(control => {
	const {x, y, width, height} = control.getBoundingClientRect();
	return width > 0 && ![x + 3, x + width - 3].every(at => control.contains(document.elementFromPoint(at, y + height / 2)));
}).map(control => control.ariaLabel)`

var _ = Describe("The look", func() {
	It("is light or dark with the system, and keeps its controls whole from the narrowest split to the widest", func() {
		shop, err := os.ReadFile("testdata/shop.html")
		Expect(err).NotTo(HaveOccurred())
		site := rig.Serve(rig.Routes{"/": rig.Respond(http.StatusOK, "text/html", string(shop)), "/care": rig.Page("<title>Care guide</title>")})
		home := rig.NewHome()
		s := &scene{workspace: &rig.Workspace{Home: home, Dir: filepath.Join(home.Root, "storefront")}}
		for _, name := range []string{"package.json", "index.html", "src/main.ts"} {
			s.workspace.Write(name, "")
		}
		s.agent = s.workspace.Agent()
		s.person = arrive(startShell(s.workspace).URL, screen(1280, 640, 1))
		s.agent.Navigate(site.URL("/care"))
		s.agent.Do("browser_new_tab", rig.Args{"url": site.URL("/")})
		s.agent.Fill("#email", "ada@example.com")
		s.agent.Click("text=Sign up")
		s.person.Run("PS1='$ ';clear")
		s.person.Run("ls -p")
		s.person.Reads("package.json")
		s.awaitFit()
		s.person.Photograph("pane")

		for _, split := range []struct{ window, width float64 }{{820, 380}, {1840, 1400}} {
			screen(int64(split.window), 560, 1)(s.person)
			s.person.dragDivider(s.person.browserWidth() - split.width)
			Expect(s.person.browserWidth()).To(Equal(split.width))
			s.awaitFit()
			Expect(read[[]string](s.person, clippedControls)).To(BeEmpty())
			for scheme, background := range map[string]string{"light": "rgb(255, 255, 255)", "dark": "rgb(28, 28, 30)"} {
				colorScheme(scheme)(s.person)
				for _, part := range []string{"body", ".xterm-scrollable-element"} {
					Eventually(read[string]).WithArguments(s.person, `getComputedStyle(document.querySelector("`+part+`")).backgroundColor`).Should(Equal(background))
				}
				s.person.Photograph(fmt.Sprint(scheme, "-", split.width))
			}
		}
	})
})
