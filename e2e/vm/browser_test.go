package vm_test

import (
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os/exec"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/proc"
	"porthole/e2e/internal/rig"
)

func hypervisors() []int { return proc.Matching(proc.All(), "qemu-system-") }

// awaitRest waits until the process uses no CPU, which only a paused VM does.
func awaitRest(pid int) {
	GinkgoHelper()
	last := time.Duration(-1)
	Eventually(func() time.Duration {
		used := proc.CPU(pid) - last
		last += used
		return used
	}, emulatedPatience, time.Second).Should(BeZero())
}

var _ = Describe("A browser in a VM", Ordered, func() {
	var (
		home  *rig.Home
		agent *rig.Agent
	)
	BeforeAll(func() {
		home = emulatedHome()
		began := time.Now()
		agent = home.Workspace().Agent()
		Eventually(hypervisors).Should(HaveLen(1), "a spare is warmed when an agent connects")
		awaitRest(hypervisors()[0])
		AddReportEntry("a spare is warm and paused after", time.Since(began).Round(time.Second).String())
	})

	It("is claimed warm, and keeps its image when another is installed", func() {
		spare := hypervisors()
		home.Run("image", "install", rig.StandInImage().Dir).OK()
		began := time.Now()
		agent.Do("browser_list_tabs", nil)
		AddReportEntry("the call that claims it takes", time.Since(began).Round(time.Millisecond).String())
		Expect(hypervisors()).To(ContainElements(spare))
		Expect(home.Status().Driver).To(Equal("qemu-tcg"))
	})

	It("has glyphs for Chinese, Japanese, Korean and emoji", func() {
		site := rig.ServePage(`<canvas id="c" width="50" height="50"></canvas><script>
			const pen = c.getContext("2d", {willReadFrequently: true})
			pen.font = "40px sans-serif"
			const draw = text => { pen.clearRect(0, 0, 50, 50); pen.fillText(text, 0, 40); return pen.getImageData(0, 0, 50, 50).data.join() }
			// Every character that no font has is drawn as the same box.
			tell(new Set(["汉", "あ", "한", "🦀", "\u{10FFFD}"].map(draw)).size + " shapes")
		</script>`)
		agent.Navigate(site.URL("/"))
		Eventually(site.Told, emulatedPatience).Should(ConsistOf("5 shapes"))
	})

	It("carries a large body to the internet and back", func() {
		// The suite's namespace has no route out. The address is a stand-in inside it.
		const public = "203.0.113.45"
		rig.Finish(exec.Command("ip", "route", "replace", "local", public, "dev", "lo")).OK()
		body := make([]byte, 8<<20)
		_, _ = rand.NewChaCha8([32]byte{}).Read(body)
		site := rig.Serve(rig.Routes{
			"/":     rig.Page(`<script>fetch("/body").then(r => r.blob()).then(body => fetch("/back", {method: "POST", body}))</script>`),
			"/body": rig.Respond(http.StatusOK, "application/octet-stream", string(body)),
		})
		site.Handle("/back", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			back, _ := io.ReadAll(r.Body)
			site.Tell(rig.SumOf(back).SHA256)
		}))
		listener, err := net.Listen("tcp", public+":0")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(listener.Close)
		go func() { _ = http.Serve(listener, site) }()

		agent.Navigate("http://" + listener.Addr().String())
		Eventually(site.Told, emulatedPatience).Should(ConsistOf(rig.SumOf(body).SHA256))
	})

	It("ends with a harness that is killed", func() {
		Expect(hypervisors()).NotTo(BeEmpty())
		Expect(syscall.Kill(home.Status().PID, syscall.SIGKILL)).To(Succeed())
		agent.Close()
		Eventually(hypervisors).Should(BeEmpty())
	})
})
