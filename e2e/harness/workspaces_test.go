package harness_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("Workspaces", func() {
	var (
		home *rig.Home
		shop *rig.Site
	)
	BeforeEach(func() { home, shop = rig.NewHome(), newShop() })

	It("share no cookie, while the agents of one do, each in its own tab", func() {
		first, second := home.Workspace(), home.Workspace()
		alias := filepath.Join(home.Root, "alias")
		Expect(os.Symlink(first.Dir, alias)).To(Succeed())
		agents := []*rig.Agent{first.Agent(), second.Agent("--workspace", alias), second.Agent()}
		agents[0].Navigate(shop.URL("/login?ada"))
		Expect(agents[1].Navigate(shop.URL("/account"))).To(ContainSubstring("Signed in as ada"))
		Expect(agents[2].Navigate(shop.URL("/account"))).To(ContainSubstring("Signed out"))

		var working sync.WaitGroup
		for i, agent := range agents {
			working.Go(func() {
				defer GinkgoRecover()
				agent.Navigate(shop.URL(fmt.Sprint("/?agent", i)))
				for n := range 20 {
					Expect(agent.Evaluate(fmt.Sprintf("location.search + '/%d'", n))).To(ContainSubstring("?agent%d/%d", i, n))
				}
			})
		}
		working.Wait()
	})

	It("are refused a browser beyond the cap, until there is room", func() {
		first, second := home.Workspace(), home.Workspace()
		first.Set("max_browsers", "1")
		holder, latecomer := first.Agent(), second.Agent()
		holder.Navigate(shop.URL("/"))
		Expect(latecomer.Fails("browser_list_tabs", nil)).To(ContainSubstring("porthole settings set max_browsers 2"))
		Expect(holder.Evaluate("document.title")).To(ContainSubstring("Shop"))

		holder.Close()
		first.Set("teardown_after", "1ms")
		Eventually(first.BrowserState).Should(BeEquivalentTo("none"))
		Expect(latecomer.Navigate(shop.URL("/"))).To(ContainSubstring("Welcome"))
	})
})

var _ = Describe("Settings", func() {
	var project *rig.Workspace
	BeforeEach(func() { project = rig.NewHome().Workspace() })

	It("belong to one workspace, and are kept outside its folder", func() {
		Expect(project.Run("settings", "set", "Ports", "8000,", "3000").OK()).To(Equal("ports = [3000, 8000]\n"))
		Expect(project.Run("settings", "--json").OK()).To(ContainSubstring(`"ports":[3000,8000]`))
		Expect(project.Home.Workspace().Run("settings").OK()).To(ContainSubstring("ports = []"))
		Expect(os.ReadDir(project.Dir)).To(BeEmpty())
	})

	It("warn before staying signed in, and need a yes", func() {
		Expect(project.Run("settings", "set", "stay_signed_in", "true")).To(And(
			HaveField("Code", 1), HaveField("Stderr", MatchRegexp("(?s)restarts.*--yes"))))
		Expect(project.Run("settings").OK()).To(ContainSubstring("stay_signed_in = false"))
	})

	It("take effect in a running browser, also when the file is edited by hand", func() {
		app, backend := rig.ServePage(""), rig.Serve(rig.Routes{"/": rig.Page("")})
		agent := project.Agent()
		agent.Navigate(app.URL("/"))
		fetch := func() { agent.Evaluate(fmt.Sprintf("fetch(%q, {mode: 'no-cors'}).catch(() => 0)", backend.URL("/"))) }
		fetch()
		Expect(backend.Requests()).To(BeEmpty())

		project.Set("uploads", "true")
		files, _ := filepath.Glob(filepath.Join(project.Home.Dir, "settings", "*.toml"))
		Expect(files).To(HaveLen(1))
		Expect(os.WriteFile(files[0], []byte("\r\nprots = 1\r\n"), 0o600)).To(Succeed())
		Expect(agent.Fails("browser_list_tabs", nil)).To(ContainSubstring(files[0] + `: line 2: there is no setting "prots". Did you mean ports?`))

		Expect(os.WriteFile(files[0], fmt.Appendf(nil, "\ufeff ports = [ %d ] \r\n", backend.Port), 0o600)).To(Succeed())
		fetch()
		Expect(backend.Requests()).To(ConsistOf("GET /"))
	})
})
