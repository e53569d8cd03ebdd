package pane_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// publishImage serves a well-formed image that boots nothing. Half of its archive comes only when gate is closed.
func publishImage(gate <-chan struct{}) *rig.Site {
	GinkgoHelper()
	image := rig.StandInImage()
	archive := []byte(image.Read(rig.ArchiveName))
	half := len(archive) / 2
	return rig.Serve(rig.Routes{
		"/" + rig.ManifestName: rig.Respond(http.StatusOK, "application/json", image.Read(rig.ManifestName)),
		"/" + rig.ArchiveName: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(archive[:half])
			_ = http.NewResponseController(w).Flush()
			select {
			case <-gate:
				_, _ = w.Write(archive[half:])
			case <-r.Context().Done():
			}
		}),
	})
}

var _ = Describe("Settings", func() {
	It("asks before it installs the image, shows progress, and does not ask again in another workspace", func() {
		gate := make(chan struct{})
		publisher, home := publishImage(gate), rig.NewHome("PORTHOLE_DRIVER=qemu-tcg")
		person := arrive(startShell(home.Workspace()).URL)
		person.Click("button", "Toggle browser")
		person.Finds("heading", "Install the browser?")
		person.Click("button", "Download & Install")
		person.Reads("no source is set")
		person.Click("button", "Not Now")
		person.Misses("heading", "Install the browser?")

		home.Run("settings", "set", "image_source", publisher.URLAt("127.0.0.1", "/")).OK()
		person.Click("button", "Browser settings")
		person.Finds("button", "Download Now")
		person.Click("button", "Done")
		person.Click("button", "Toggle browser")
		Expect(publisher.Requests()).To(BeEmpty())
		person.Click("button", "Download & Install")
		Eventually(read[float64]).WithArguments(person, `document.querySelector(".card progress").position`).Should(BeNumerically("~", 0.5, 0.05))
		person.Photograph("install")
		close(gate)
		person.Misses("heading", "Install the browser?")
		home.Run("image", "status").OK()

		other := arrive(startShell(home.Workspace()).URL)
		other.Click("button", "Toggle browser")
		other.Reads("The browser did not start")
		other.Click("button", "Browser settings")
		fetched := len(publisher.Requests())
		other.Click("button", "Re-download")
		Eventually(func() int { return len(publisher.Requests()) }).Should(BeNumerically(">", fetched))
	})

	It("warns before Stay signed in changes, and then restarts the browser", func() {
		s := watch(redPage)
		s.person.Click("button", "Browser settings")
		s.person.Photograph("settings")
		s.person.Click("switch", "Stay signed in to websites")
		s.person.Reads("prompt-injected agent")
		s.person.Click("button", "Cancel")
		Expect(s.workspace.Run("settings").OK()).To(MatchRegexp(`stay_signed_in\W+(false|off)`))

		s.person.Click("switch", "Stay signed in to websites")
		s.person.Click("button", "Restart Browser")
		Eventually(read[bool]).WithArguments(s.person, `document.querySelector("dialog .switch").checked`).Should(BeTrue())
		Expect(s.workspace.Run("settings").OK()).To(MatchRegexp(`stay_signed_in\W+(true|on)`))
		s.person.Click("button", "Done")
		Eventually(s.person.Pixel).WithArguments(50, 50).Should(Equal("255,255,255"))
	})
})
