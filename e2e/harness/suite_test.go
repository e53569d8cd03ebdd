package harness_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

func TestMain(m *testing.M)    { rig.Main(m) }
func TestHarness(t *testing.T) { rig.Run(t, "Harness") }

func status(home *rig.Home) api.Status {
	GinkgoHelper()
	var status api.Status
	Expect(json.Unmarshal([]byte(home.Run("status", "--json").OK()), &status)).To(Succeed())
	return status
}

// browserOf returns a function for Eventually. It asks the API, which is cheaper than a command.
func browserOf(project *rig.Workspace) func() api.BrowserState {
	client := api.NewClient(api.Home{Dir: project.Home.Dir})
	return func() api.BrowserState {
		status, _ := client.Status(GinkgoT().Context())
		for _, workspace := range status.Workspaces {
			if workspace.Folder == project.Dir {
				return workspace.Browser
			}
		}
		return ""
	}
}

func set(project *rig.Workspace, key, value string) {
	GinkgoHelper()
	project.Run("settings", "set", key, value, "--yes").OK()
}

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

// process is one of the suite's own: its PID namespace holds no other.
type process int

// stat returns the fields of /proc/PID/stat from the state on, or nil if it has ended.
func (p process) stat() []string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p))
	if err != nil {
		return nil
	}
	return strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
}

func (p process) alive() bool {
	stat := p.stat()
	return stat != nil && stat[0] != "Z"
}

func (p process) command() string {
	command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p))
	return strings.ReplaceAll(string(command), "\x00", " ")
}

func (p process) kill() { _ = syscall.Kill(int(p), syscall.SIGKILL) } // it may have ended with another

func (p process) descendants() []process {
	children := map[string][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if stat := process(pid).stat(); stat != nil {
			children[stat[1]] = append(children[stat[1]], process(pid))
		}
	}
	found := []process{p}
	for i := 0; i < len(found); i++ {
		found = append(found, children[fmt.Sprint(found[i])]...)
	}
	return found[1:]
}

func living(processes []process) []process {
	return slices.DeleteFunc(slices.Clone(processes), func(p process) bool { return !p.alive() })
}

func harnessOf(home *rig.Home) process {
	GinkgoHelper()
	return process(status(home).PID)
}

// firstMachine returns the processes of the oldest machine, outermost first. A spare is younger.
func firstMachine(home *rig.Home) []process {
	GinkgoHelper()
	all := harnessOf(home).descendants()
	Expect(all).NotTo(BeEmpty())
	oldest := slices.Min(all)
	return append([]process{oldest}, oldest.descendants()...)
}
