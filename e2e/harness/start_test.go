package harness_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"porthole/e2e/internal/proc"
	"porthole/e2e/internal/rig"
)

func startServing(home *rig.Home, flags ...string) *gexec.Session {
	GinkgoHelper()
	serving, err := gexec.Start(home.Command(context.Background(), append([]string{"serve"}, flags...)...), GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	Eventually(func() string { return string(serving.Err.Contents()) }).Should(ContainSubstring("msg=listening"))
	return serving
}

var _ = Describe("The harness", func() {
	var home *rig.Home
	BeforeEach(func() { home = rig.NewHome() })
	logOf := func() string {
		log, _ := os.ReadFile(filepath.Join(home.Dir, "logs", "harness.log"))
		return string(log)
	}

	It("is started once by clients that race", func() {
		project := home.Workspace()
		var clients sync.WaitGroup
		for range 8 {
			clients.Go(func() {
				defer GinkgoRecover()
				project.Agent()
			})
		}
		clients.Wait()
		Expect(home.Status().Workspaces).To(ConsistOf(HaveField("Agents", 8)))
		Expect(strings.Count(logOf(), `"listening"`)).To(Equal(1))
	})

	It("exits, with its spare, once it has no client and no browser", func() {
		agent := home.Workspace().Agent()
		harness := home.HarnessPID()
		Eventually(proc.Descendants).WithArguments(harness).ShouldNot(BeEmpty())
		started := append(proc.Descendants(harness), harness)
		agent.Close()
		Eventually(living).WithArguments(started).Should(BeEmpty())
	})

	It("serves in the foreground until a signal, and refuses a second", func() {
		serving := startServing(home)
		second := home.Run("serve")
		Expect(second.Code).To(Equal(1))
		Expect(second.Stderr).To(ContainSubstring("already running"))

		home.Workspace().Run("call", "list_tabs").OK()
		machine := firstMachine(home)
		serving.Signal(syscall.SIGTERM)
		Eventually(serving).Should(gexec.Exit(0))
		Expect(living(machine)).To(BeEmpty())
		Expect(serving.Out).NotTo(gbytes.Say("."))
	})

	It("outlasts a hang-up under nohup", func(ctx SpecContext) {
		cmd := exec.CommandContext(ctx, "nohup", rig.Binary("porthole"), "serve")
		cmd.Env = home.Env
		serving, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		Eventually(serving.Err).Should(gbytes.Say("msg=listening"))
		serving.Signal(syscall.SIGHUP)
		Expect(home.Workspace().Run("call", "evaluate", "expression=6*7").OK()).To(Equal("42\n"))
		Expect(home.HarnessPID()).To(Equal(cmd.Process.Pid))
	})

	It("reports its state, opens no TCP port, and stops with its machines", func() {
		Expect(home.Run("status", "--json")).To(Equal(rig.Result{Stdout: "{\"running\":false}\n", Code: 3}))
		project := home.Workspace()
		project.Run("call", "navigate", "url=data:text/html,hello").OK()
		Expect(home.Run("status").OK()).To(And(
			ContainSubstring("sandbox"), ContainSubstring("host's kernel"), ContainSubstring(project.Dir), ContainSubstring("data:text/html,hello")))
		Expect(os.Stat(filepath.Join(home.Dir, "run"))).To(HaveField("Mode()", os.ModeDir|0o700))
		for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
			sockets, _ := os.ReadFile(table)
			Expect(string(sockets)).NotTo(MatchRegexp(`:0000 0A `), "a socket is listening")
		}

		machine := firstMachine(home)
		home.Run("stop").OK()
		Expect(living(machine)).To(BeEmpty())
		Expect(home.Run("status").Code).To(Equal(3))
		Expect(home.Run("stop").OK()).To(ContainSubstring("not running"))
	})

	It("works in a home whose path is relative, odd and too long for a socket", func() {
		long := filepath.Join("my state é", strings.Repeat("deep", 40))
		home.Env = append(home.Env, "PORTHOLE_HOME="+long)
		Expect(home.Run("call", "evaluate", "expression=6*7").OK()).To(ContainSubstring("42"))
		Expect(filepath.Join(home.Root, long, "run", "control.sock")).To(BeAnExistingFile())
	})

	It("keeps its log bounded", func() {
		logs := filepath.Join(home.Dir, "logs")
		Expect(os.MkdirAll(logs, 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(logs, "harness.log"), make([]byte, 5<<20), 0o600)).To(Succeed())
		startServing(home)
		Expect(logOf()).To(MatchRegexp(`^{"time":.*"msg":"listening"`))
	})

	It("refuses a client that names another driver, or none that exists", func() {
		startServing(home)
		home.Env = append(home.Env, "PORTHOLE_DRIVER=qemu")
		Expect(home.Run("mcp")).To(And(HaveField("Code", 1), HaveField("Stderr", ContainSubstring("the running harness uses sandbox"))))

		Expect(rig.NewHome("PORTHOLE_DRIVER=docker").Run("mcp")).To(And(
			HaveField("Code", 1), HaveField("Stdout", ""), HaveField("Stderr", ContainSubstring(`no driver "docker"`))))
	})

	It("lists its tools without Chromium or bubblewrap, and says how to install them", func(ctx SpecContext) {
		agent := rig.NewHome("PATH=/nonexistent").Workspace().Agent()
		Expect(agent.Session.ListTools(ctx, nil)).To(HaveField("Tools", ContainElement(HaveField("Name", "browser_navigate"))))
		Expect(agent.Fails("browser_list_tabs", nil)).To(MatchRegexp("install.* bubblewrap"))
	})

	It("that is frozen is named by every command, with the way out, and goes on when it is resumed", func() {
		project, shop := home.Workspace(), newShop()
		agent := project.Agent()
		agent.Navigate(shop.URL("/login?ada"))
		harness, inFlight := home.HarnessPID(), hang(agent, shop)
		wayOut := ContainSubstring("kill -CONT %d", harness)

		Expect(syscall.Kill(harness, syscall.SIGSTOP)).To(Succeed())
		DeferCleanup(func() { _ = syscall.Kill(harness, syscall.SIGCONT) })
		var commands sync.WaitGroup
		for _, line := range []string{"status", "stop", "call list_tabs", "doctor", "mcp", "serve", "run true"} {
			commands.Go(func() {
				defer GinkgoRecover()
				result := project.Run(strings.Fields(line)...)
				Expect(result.Stdout+result.Stderr).To(wayOut, line)
				Expect(result.Code).To(Equal(1), line)
			})
		}
		commands.Wait()
		Expect(inFlight.Wait().Failure()).To(And(wayOut, ContainSubstring("may or may not have taken effect")))

		Expect(syscall.Kill(harness, syscall.SIGCONT)).To(Succeed())
		Expect(agent.Navigate(shop.URL("/account"))).To(And(ContainSubstring("Signed in as ada"), Not(ContainSubstring("is new"))))
	})

	Describe("of an older build", func() {
		var newer func(args ...string) rig.Result
		BeforeEach(func() {
			program, err := os.ReadFile(rig.Binary("porthole"))
			Expect(err).NotTo(HaveOccurred())
			path := filepath.Join(home.Root, "porthole")
			Expect(os.WriteFile(path, program, 0o700)).To(Succeed())
			Expect(os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour))).To(Succeed())
			newer = func(args ...string) rig.Result {
				cmd := home.Workspace().Command(GinkgoT().Context(), args...)
				cmd.Path = path
				return rig.Finish(cmd)
			}
		})

		It("is replaced when nobody uses it, and never by an older one", func() {
			home.Run("mcp").OK()
			old := home.HarnessPID()
			Eventually(func() int {
				newer("mcp").OK()
				return home.HarnessPID()
			}).ShouldNot(Equal(old))
			Expect(logOf()).To(ContainSubstring("a client asked"))

			replaced := strings.Count(logOf(), "a client asked")
			home.Run("mcp").OK()
			Expect(strings.Count(logOf(), "a client asked")).To(Equal(replaced))
		})

		It("serves the new client and keeps another agent's browser", func() {
			shop, agent := newShop(), home.Workspace().Agent()
			agent.Navigate(shop.URL("/login?ada"))
			old := home.HarnessPID()
			Expect(newer("call", "evaluate", "expression=6*7").OK()).To(ContainSubstring("42"))
			Expect(home.HarnessPID()).To(Equal(old))
			Expect(agent.Navigate(shop.URL("/account"))).To(ContainSubstring("Signed in as ada"))
		})
	})
})
