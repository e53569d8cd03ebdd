package harness_test

import (
	"fmt"
	"net/http"
	"slices"
	"syscall"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/proc"
	"porthole/e2e/internal/rig"
)

func TestMain(m *testing.M)    { rig.Main(m) }
func TestHarness(t *testing.T) { rig.Run(t, "Harness") }

// newShop serves a site whose /account says who signed in at /login?NAME.
func newShop() *rig.Site {
	return rig.Serve(rig.Routes{
		"/": rig.Page(`<title>Shop</title><h1>Welcome</h1>`),
		"/login": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "user", Value: r.URL.RawQuery})
			rig.Page("Hello").ServeHTTP(w, r)
		}),
		"/account": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			page := rig.Page("Signed out")
			if user, err := r.Cookie("user"); err == nil {
				page = rig.Page("Signed in as " + user.Value)
			}
			page.ServeHTTP(w, r)
		}),
	})
}

// hang begins a call that never ends by itself, and returns once the page is running it.
func hang(agent *rig.Agent, site *rig.Site) *rig.Underway {
	GinkgoHelper()
	mark := fmt.Sprint("hanging ", len(site.Told()))
	call := agent.Begin("browser_evaluate", rig.Args{"expression": fmt.Sprintf("window.held = new Promise(() => tell(%q))", mark)})
	site.Hears(mark)
	return call
}

// living drops the processes that have ended. A zombie has no command line.
func living(pids []int) []int { return proc.Matching(pids, "\x00") }

// kill ends processes of the suite's own: its PID namespace holds no others.
func kill(pids ...int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended with another
	}
}

// firstMachine returns the processes of the oldest machine, outermost first. A spare is younger.
func firstMachine(home *rig.Home) []int {
	GinkgoHelper()
	all := proc.Descendants(home.HarnessPID())
	Expect(all).NotTo(BeEmpty())
	oldest := slices.Min(all)
	return append([]int{oldest}, proc.Descendants(oldest)...)
}
