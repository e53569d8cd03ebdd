package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/contract"
	"porthole/images/guest"
)

const patience = time.Minute

// ownerCommand makes the test binary a stand-in for the harness: it pauses a
// browser machine, prints the pid of its first process, and waits to be killed.
const ownerCommand = "own-a-machine"

func TestMain(m *testing.M) {
	guest.RunIfAsked()
	if len(os.Args) == 2 && os.Args[1] == ownerCommand {
		if err := ownAMachine(context.Background()); err != nil {
			fmt.Println(err)
		}
		return
	}
	m.Run()
}

func ownAMachine(ctx context.Context) error {
	instance, err := machine.Boot(ctx, New(), machine.Spec{Role: machine.Browser})
	if err != nil {
		return err
	}
	if _, err := instance.Guest.StartChromium(ctx); err != nil {
		return err
	}
	if err := instance.Pause(ctx); err != nil {
		return err
	}
	fmt.Println(instance.Machine.(*sandbox).agent.Pid)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func TestContract(t *testing.T) { contract.Run(t, New(), 1) }

// Run by an ordinary user, TestContract is that case, and this one becomes
// root in a user namespace instead.
func TestContractAsTheOtherKindOfUser(t *testing.T) {
	g := NewWithT(t)
	dir, err := os.MkdirTemp("/tmp", "porthole-test")
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	self, err := os.ReadFile("/proc/self/exe")
	g.Expect(err).NotTo(HaveOccurred())
	binary := filepath.Join(dir, "sandbox.test")
	g.Expect(os.WriteFile(binary, self, 0o700)).To(Succeed())
	g.Expect(os.Chmod(binary, 0o755)).To(Succeed())
	g.Expect(os.Chmod(dir, 0o777)).To(Succeed())

	const only = "-test.run=^TestContract$"
	cmd := exec.Command("unshare", "--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh", binary, "-test.v", only)
	if os.Geteuid() == 0 {
		cmd = exec.Command(binary, "-test.v", only)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+dir, "GOTMPDIR="+dir, "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	output, err := cmd.CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	g.Expect(string(output)).To(ContainSubstring("--- PASS: TestContract "))
}

func TestAPausedMachineEndsWhenItsOwnerIsKilled(t *testing.T) {
	g := NewWithT(t)
	owner := exec.Command("/proc/self/exe", ownerCommand)
	g.Expect(owner.StdinPipe()).Error().NotTo(HaveOccurred())
	stdout, err := owner.StdoutPipe()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(owner.Start()).To(Succeed())
	pid, _ := bufio.NewReader(stdout).ReadString('\n')
	// The first process of a namespace becomes a zombie only after all the others have gone.
	alive := func() bool {
		status, err := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/status")
		return err == nil && !strings.Contains(string(status), "zombie")
	}
	g.Expect(alive()).To(BeTrue(), "the owner said: %s", pid)

	g.Expect(owner.Process.Kill()).To(Succeed())
	g.Expect(owner.Wait()).To(MatchError("signal: killed"))
	g.Eventually(alive, patience).Should(BeFalse())
}

func TestConfinement(t *testing.T) {
	stray, err := unix.FcntlInt(os.Stdin.Fd(), unix.F_DUPFD, 100)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	defer unix.Close(stray)
	s := contract.Boot(t, New(), machine.Spec{Role: machine.Browser}, patience)
	s.Check("every writable folder is in memory and bounded", func(ctx context.Context, g Gomega) {
		writable := s.Shell(ctx, g, `for dir in $(cut -d' ' -f2 /proc/mounts | grep -v /dev/pts | sort -u); do
			if test -d $dir -a -w $dir; then df -m --output=target,fstype,size $dir | tail -n 1 | tr -s ' '; fi
		done`)
		g.Expect(strings.Split(writable, "\n")).To(ConsistOf(
			"/dev/shm tmpfs 1024", "/etc tmpfs 1", "/run tmpfs 16", "/tmp tmpfs 256", guest.DataDir+" tmpfs 1024"))
	})
	s.Check("a full disk is reported, and the part written is removed", func(ctx context.Context, g Gomega) {
		s.Shell(ctx, g, "fallocate -l 1023M "+guest.DataDir+"/hog")
		_, err := s.Guest.PutFile(ctx, "big", strings.NewReader(strings.Repeat("x", 2<<20)))
		g.Expect(err).To(MatchError(ContainSubstring("disk is full")))
		g.Expect(s.Shell(ctx, g, "rm "+guest.DataDir+"/hog; find "+guest.DataDir+" -type f")).To(BeEmpty())
	})
	s.Check("the user has no capability, no hold on the agent and no say in the kernel", func(ctx context.Context, g Gomega) {
		g.Expect(s.Shell(ctx, g, "grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status")).
			To(Equal("CapEff:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2"))
		g.Expect(s.Shell(ctx, g, "! cat /proc/1/environ")).To(ContainSubstring("Permission denied"))
		s.Shell(ctx, g, "test ! -w /proc/sys/kernel/core_pattern")
	})
	s.Check("no descriptor of the harness's is open inside", func(ctx context.Context, g Gomega) {
		g.Expect(strings.Fields(s.Shell(ctx, g, "ls /proc/$$/fd; :"))).To(ConsistOf("0", "1", "2"))
	})
	s.Check("a flood of processes is ended, and the machine goes on", func(ctx context.Context, g Gomega) {
		conn, err := s.Guest.Exec(ctx, guest.Program{Args: []string{"sh", "-c", "for i in $(seq 600); do sleep 999 & done; wait"}})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(guest.NewProcess(conn).Wait(io.Discard, io.Discard)).To(Equal(128 + 9))
		g.Expect(s.Guest.Ping(ctx)).To(Succeed())
	})
}

func TestWhatIsMissingComesWithItsFix(t *testing.T) {
	bwrap, err := FindBubblewrap()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	chromium, err := FindChromium()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for name, test := range map[string]struct{ bwrap, chromium, fix string }{
		"no bubblewrap":    {"", chromium, "apt-get install bubblewrap"},
		"no Chromium":      {"exit 1", "", "apt-get install chromium"},
		"a wrong Chromium": {"exit 1", "/no/chrome", "no Chromium at /no/chrome"},
		"no user namespaces": {
			// The outer sandbox forbids them to the inner one.
			"exec " + bwrap + " --unshare-user --disable-userns --dev-bind / / " + bwrap + ` "$@"`,
			chromium, "user namespaces are forbidden",
		},
		"an old bubblewrap": {"echo 'bwrap: Unknown option --size' >&2", chromium, "version 0.7"},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			if test.bwrap != "" {
				g.Expect(os.WriteFile(filepath.Join(dir, "bwrap"), []byte("#!/bin/sh\n"+test.bwrap), 0o700)).To(Succeed())
			}
			t.Setenv("PATH", dir)
			t.Setenv(chromiumVariable, test.chromium)
			g.Expect(New().Start(t.Context(), machine.Spec{Role: machine.Browser})).Error().To(MatchError(ContainSubstring(test.fix)))
		})
	}
}
