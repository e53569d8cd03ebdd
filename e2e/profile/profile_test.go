package profile

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

var _ = Describe("Stay signed in", func() {
	var (
		home      *rig.Home
		workspace *rig.Workspace
		agent     *rig.Agent
		site      shop
	)
	BeforeEach(func() {
		home, site = rig.NewHome(), openShop()
		workspace = home.Workspace()
		agent = workspace.Agent()
	})
	restart := func() { home.Run("stop").OK() }

	It("is off by default, and then nothing is written", func() {
		token := site.signIn(agent)
		Expect(site.login(agent)).To(Equal(everywhere(token)))
		restart()
		Expect(site.login(agent)).To(BeZero())
		Expect(profiles(home)).NotTo(BeAnExistingFile())
	})

	It("warns before it is changed, restarts the browser, and keeps but ignores the profile while off", func() {
		site.signIn(agent)
		refused := workspace.Run("settings", "set", "stay_signed_in", "true")
		Expect(refused).To(And(HaveField("Code", 1), HaveField("Stderr", ContainSubstring("restarts the workspace's browser"))))
		workspace.Set("stay_signed_in", "true")
		held, reply := site.visit(agent)
		Expect(held).To(BeZero())
		Expect(reply).To(ContainSubstring("The browser is new"))

		token := site.signIn(agent)
		workspace.Set("stay_signed_in", "false")
		saved := filesUnder(profiles(home))
		Expect(site.login(agent)).To(BeZero())
		site.signIn(agent)
		workspace.Set("stay_signed_in", "true")
		Expect(maps.Equal(filesUnder(profiles(home)), saved)).To(BeTrue())
		Expect(site.login(agent)).To(Equal(everywhere(token)))
	})

	Context("when on", func() {
		BeforeEach(func() { workspace.Set("stay_signed_in", "true") })

		It("keeps cookies, localStorage and IndexedDB through a teardown, and none of it in clear on the disk", func() {
			workspace.Run("trace", "stop").OK() // a recording is kept in clear, and would hold the token's URL
			token := site.signIn(agent)
			inClear := func() (paths []string) {
				wide := strings.Join(strings.Split(token, ""), "\x00")
				for path, content := range filesUnder(home.Root) {
					if strings.Contains(content, token) || strings.Contains(content, wide) {
						paths = append(paths, path)
					}
				}
				return paths
			}
			planted := workspace.Write("planted", token)
			Eventually(func() map[string]string { return filesUnder(profiles(home)) }).Should(HaveKey(HaveSuffix("storage.porthole")))
			Expect(inClear()).To(ConsistOf(planted))

			setTimings := func(suspend, teardown string) {
				workspace.Set("suspend_after", suspend)
				workspace.Set("teardown_after", teardown)
				workspace.Set("unattended_teardown_after", teardown)
			}
			setTimings("1s", "2s")
			Eventually(workspace.BrowserState, rig.Patience, "100ms").Should(Equal(api.BrowserNone))
			Expect(inClear()).To(ConsistOf(planted))
			setTimings("1m", "1h")
			Expect(site.login(agent)).To(Equal(everywhere(token)))
		})

		It("keeps each workspace's login through a restart, until porthole forget erases one with its key", func() {
			other := home.Workspace()
			other.Set("stay_signed_in", "true")
			neighbour := other.Agent()
			token := site.signIn(agent)
			Expect(site.login(neighbour)).To(BeZero())
			theirs := site.signIn(neighbour)
			restart()
			Expect(site.login(agent)).To(Equal(everywhere(token)))

			Expect(workspace.Run("forget").Stderr).To(ContainSubstring("add --yes"))
			Expect(os.ReadDir(filepath.Join(home.Dir, "keys"))).To(HaveLen(2))
			Expect(workspace.Run("forget", "--yes").OK()).To(ContainSubstring("Erased"))
			Expect(os.ReadDir(filepath.Join(home.Dir, "keys"))).To(HaveLen(1))
			Expect(os.ReadDir(profiles(home))).To(HaveLen(1))
			Expect(site.login(agent)).To(BeZero())
			Expect(site.login(neighbour)).To(Equal(everywhere(theirs)))
		})

		It("keeps the attributes of cookies, and does not bring a deleted one back", func() {
			url := site.URLAt("shop.example.localhost", "/account")
			const all = `cookieStore.getAll().then(all => JSON.stringify(all.map(c => ({...c, expires: Math.round(c.expires / 1000)})).sort((a, b) => a.name < b.name ? -1 : 1)))`
			agent.Navigate(url)
			agent.Evaluate(`for (const cookie of ["gone=1", "own=a b\"c; SameSite=Strict", "wide=1; Domain=example.localhost; Max-Age=999",
				"__Host-part=1; Secure; Path=/; Partitioned; SameSite=None", "deep=1; Path=/account", "nameless"]) document.cookie = cookie`)
			restart()
			agent.Navigate(url)
			agent.Evaluate(`document.cookie = "gone=; Max-Age=0"`)
			before := agent.Evaluate(all)
			for _, name := range []string{"own", "wide", "__Host-part", "deep", "nameless", "strict", "example.localhost"} {
				Expect(before).To(ContainSubstring(name))
			}
			restart()
			agent.Navigate(url)
			Expect(agent.Evaluate(all)).To(And(Equal(before), Not(ContainSubstring("gone"))))
		})

		It("stops writing when the browser is idle, and loses nothing to a SIGKILL of everything after that", func() {
			token := site.signIn(agent)
			// Longer than any delay between a change and its save.
			const quiet = 5 * time.Second
			last, since := filesUnder(profiles(home)), time.Now()
			Eventually(func() bool {
				if now := filesUnder(profiles(home)); len(now) < 2 || !maps.Equal(now, last) {
					last, since = now, time.Now()
				}
				return time.Since(since) > quiet
			}, 2*rig.Patience, "100ms").Should(BeTrue())
			killEverything(home, home.Status().PID)
			Expect(site.login(agent)).To(Equal(everywhere(token)))
		})

		It("keeps the previous copy when everything is killed during a save", func() {
			token := site.signIn(agent)
			restart()
			Expect(site.login(agent)).To(Equal(everywhere(token)))
			// A pipe in the draft's place holds the harness in the middle of the save.
			draft := onlyFile(profiles(home), "*", "storage.porthole") + ".partial"
			Eventually(syscall.Mkfifo).WithArguments(draft, uint32(0o600)).Should(Succeed())
			agent.Evaluate(`put("large", Array.from({length: 64}, () => crypto.getRandomValues(new Uint8Array(65536))))`)
			pipe, err := os.OpenFile(draft, os.O_RDWR, 0)
			Expect(err).NotTo(HaveOccurred())
			defer pipe.Close()
			Expect(pipe.SetDeadline(time.Now().Add(rig.Patience))).To(Succeed())
			start := make([]byte, 4096)
			n, err := pipe.Read(start)
			Expect(string(start[:n]), err).To(HavePrefix("porthole-profile 1 storage"))
			Expect(agent.Evaluate(`"no call is held up"`)).To(ContainSubstring("no call is held up"))

			killEverything(home, home.Status().PID)
			Expect(os.RemoveAll(draft)).To(Succeed())
			Expect(os.WriteFile(draft, start[:n], 0o600)).To(Succeed())
			Expect(site.login(agent)).To(Equal(everywhere(token)))
		})

		It("reports a flipped byte or a missing key, and overwrites nothing", func() {
			token := site.signIn(agent)
			restart()
			storage, key := onlyFile(profiles(home), "*", "storage.porthole"), onlyFile(home.Dir, "keys", "*")
			good := filesUnder(home.Dir)
			expectReported := func(cause string) {
				GinkgoHelper()
				before := filesUnder(profiles(home))
				held, reply := site.visit(agent)
				Expect(held).To(BeZero())
				Expect(reply).To(And(ContainSubstring(cause), ContainSubstring("porthole forget")))
				Expect(home.Run("status").OK()).To(ContainSubstring(cause))
				site.signIn(agent)
				restart()
				Expect(maps.Equal(filesUnder(profiles(home)), before)).To(BeTrue())
			}

			flipped := []byte(good[storage])
			flipped[len(flipped)/2] ^= 1
			Expect(os.WriteFile(storage, flipped, 0o600)).To(Succeed())
			expectReported("storage.porthole is damaged")
			Expect(os.WriteFile(storage, []byte(good[storage]), 0o600)).To(Succeed())

			Expect(os.Remove(key)).To(Succeed())
			expectReported("is missing")
			Expect(os.WriteFile(key, []byte(good[key]), 0o600)).To(Succeed())
			Expect(site.login(agent)).To(Equal(everywhere(token)))
		})

		It("reports a full disk, and keeps the previous copy", func() {
			Expect(os.MkdirAll(profiles(home), 0o700)).To(Succeed())
			rig.Finish(exec.CommandContext(context.Background(), "mount", "-t", "tmpfs", "-o", "size=2m", "small", profiles(home))).OK()
			DeferCleanup(func() { rig.Finish(exec.CommandContext(context.Background(), "umount", "--lazy", profiles(home))).OK() })
			token := site.signIn(agent)
			restart()
			site.login(agent)

			agent.Evaluate(`put("large", Array.from({length: 64}, () => crypto.getRandomValues(new Uint8Array(65536))))`)
			Eventually(agent.Snapshot, rig.Patience, "200ms").Should(And(ContainSubstring("could not save"), ContainSubstring("no space left")))
			restart()
			Expect(site.login(agent)).To(Equal(everywhere(token)))
		})
	})
})
