package machinespecs

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/creack/pty"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"porthole/e2e/internal/rig"
)

func (s *story) runSpecs() {
	It("runs a command where the person stands, with its streams and exit status", func(ctx SpecContext) {
		s.project.Write("src/a b.txt", "from the host\n")
		cmd := s.project.Command(ctx, "run", "--workspace", s.project.Dir, "sh", "-c", `cat - "$0"; pwd >where; echo oops >&2; exit 7`, "a b.txt")
		cmd.Dir, cmd.Stdin = s.project.Path("src"), strings.NewReader("typed\r\n")
		Expect(rig.Finish(cmd)).To(Equal(rig.Result{Stdout: "typed\r\nfrom the host\n", Stderr: "oops\n", Code: 7}))
		Expect(s.project.Read("src/where")).To(Equal(s.project.Path("src") + "\n"))
	})

	It("says that a command does not exist", func() {
		result := s.project.Run("run", "no-such-command")
		Expect(result.Code).To(Equal(127))
		Expect(result.Stderr).To(ContainSubstring("no-such-command: not found"))
	})

	It("prints its LAN IP first for hostname -I", func() {
		Expect(s.project.Run("run", "hostname", "-I").OK()).To(HavePrefix(lanIP + " "))
	})

	It("has none of the host's environment but what is named, and none of Porthole's state", func(ctx SpecContext) {
		cmd := s.project.Command(ctx, "run", "--env", "PASSED", "-e", "SET=a=b", "env")
		cmd.Env = append(cmd.Environ(), "PASSED=yes", "KEPT=secret")
		Expect(rig.Finish(cmd).OK()).To(And(ContainSubstring("PASSED=yes\n"), ContainSubstring("SET=a=b\n"), Not(ContainSubstring("secret"))))
		Expect(s.project.Run("run", "-e", "UNSET", "true").Stderr).To(ContainSubstring("no such variable"))

		s.shell(s.project, "test ! -e "+s.project.Home.Dir).OK()
		Expect(s.project.Home.Run("run", "true").Stderr).To(ContainSubstring("would share Porthole's own state"))
	})

	It("passes signals on, and hangs up when the run is killed", func() {
		run := s.start(s.project, "sh", "-c", `trap 'echo hung up >farewell; exit' HUP; trap 'echo interrupted' INT; echo ready; while :; do sleep 0.1; done`)
		s.awaitOutput(run, "ready")
		Expect(run.cmd.Process.Signal(syscall.SIGINT)).To(Succeed())
		s.awaitOutput(run, "interrupted")
		Expect(run.cmd.Process.Kill()).To(Succeed())
		Eventually(s.project.Path, s.patience).WithArguments("farewell").Should(BeARegularFile())

		run = s.start(s.project, "sh", "-c", "echo ready; exec sleep 999")
		s.awaitOutput(run, "ready")
		Expect(run.cmd.Process.Signal(syscall.SIGTERM)).To(Succeed())
		Expect(s.awaitStatus(run)).To(Equal(128 + 15))
	})

	It("gives a person a shell that follows their window", func() {
		keyboard, run := onTerminal(s.project.Command(context.Background(), "run"))
		typeLine := func(line string) { Expect(io.WriteString(keyboard, line+"\r")).Error().NotTo(HaveOccurred()) }
		s.awaitOutput(run, `\$ `)
		typeLine("stty size")
		s.awaitOutput(run, "30 100")
		Expect(pty.Setsize(keyboard, &pty.Winsize{Rows: 17, Cols: 61})).To(Succeed())
		typeLine(`until stty size | grep 17.61; do sleep 0.1; done; cat -n`)
		s.awaitOutput(run, "17 61")
		typeLine("running")
		s.awaitOutput(run, `1\s+running`)
		Expect(io.WriteString(keyboard, "\x03")).Error().NotTo(HaveOccurred())
		s.awaitOutput(run, `\$ `)
		typeLine("exit")
		Expect(s.awaitStatus(run)).To(Equal(128+2), "the shell outlived Ctrl-C, and exits with its last command's status")
	})

	It("does not stop as a shell's background job", func() {
		job := exec.Command("bash", "-mc", `"$0" run sh -c 'sleep 0.3; echo served' & wait $!`, rig.Binary("porthole"))
		job.Dir, job.Env = s.project.Dir, s.project.Home.Env
		_, run := onTerminal(job)
		s.awaitOutput(run, "served")
		Expect(s.awaitStatus(run)).To(BeZero())
	})

	It("is one machine for runs at one time", func() {
		s.shell(s.project, "echo shared >/tmp/note").OK()
		Expect(s.shell(s.project, "cat /tmp/note; curl -sS localhost:5173").OK()).To(And(HavePrefix("shared"), ContainSubstring("Sign up")))
	})

	It("keeps its home, and nothing else, from one life to the next", func() {
		other := s.project.Home.Workspace()
		s.shell(s.project, "touch ~/first-project").OK()
		s.shell(other, "test ! -e ~/first-project; echo kept >~/note; touch /tmp/note").OK()
		Expect(s.shell(other, "test ! -e /tmp/note; cat ~/note").OK()).To(Equal("kept\n"))
		Expect(os.ReadDir(other.Dir)).To(BeEmpty(), "registering the tools writes nothing into the repository")
	})

	It("reaches the internet, but not the host or a private address", func() {
		// The suite's namespace has no route out. Both addresses are stand-ins inside it.
		const public, private = "203.0.113.44", "10.44.0.1"
		for _, address := range []string{public, private} {
			rig.Finish(exec.Command("ip", "route", "replace", "local", address, "dev", "lo")).OK()
		}
		listener, err := net.Listen("tcp", ":0")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(listener.Close)
		site := rig.Serve(rig.Routes{})
		go func() { _ = http.Serve(listener, site) }()

		port := listener.Addr().(*net.TCPAddr).Port
		s.shell(s.project, fmt.Sprintf("for host in %s %s 192.168.127.1 127.0.0.1; do curl -s $host:%d/$host || :; done", public, private, port)).OK()
		Expect(site.Requests()).To(ConsistOf("GET /" + public))
	})
}

// onTerminal starts a command on a terminal of 100 by 30, and returns its keyboard.
func onTerminal(cmd *exec.Cmd) (*os.File, *background) {
	GinkgoHelper()
	keyboard, terminal, err := pty.Open()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(keyboard.Close)
	defer terminal.Close()
	Expect(pty.Setsize(keyboard, &pty.Winsize{Rows: 30, Cols: 100})).To(Succeed())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	screen := gbytes.NewBuffer()
	go func() { _, _ = io.Copy(screen, keyboard) }()
	return keyboard, launch(cmd, screen)
}
