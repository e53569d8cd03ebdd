package rig

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/harness/api"
)

// Home is one user's private corner of the disk, with a harness of its own.
type Home struct {
	Root string   // holds everything: Dir, $HOME, $TMPDIR and the workspaces
	Dir  string   // $PORTHOLE_HOME
	Env  []string // the whole environment of each command; a later entry wins
}

// NewHome makes a home that uses the sandbox driver. The entries of env, such as
// "PORTHOLE_DRIVER=qemu-tcg", override the defaults.
func NewHome(env ...string) *Home {
	GinkgoHelper()
	// The name is short because a unix socket's path must be.
	root, err := os.MkdirTemp("", "ph")
	Expect(err).NotTo(HaveOccurred())
	home := &Home{Root: root, Dir: filepath.Join(root, "state")}
	home.Env = append([]string{
		"PATH=" + os.Getenv("PATH"),
		"LANG=C.UTF-8",
		"HOME=" + home.folder("user"),
		"TMPDIR=" + home.folder("tmp"),
		"PORTHOLE_HOME=" + home.Dir,
		"PORTHOLE_DRIVER=sandbox",
	}, env...)
	DeferCleanup(func() {
		StopRecording(root)
		home.Run("stop")
		Eventually(os.RemoveAll).WithArguments(root).Should(Succeed())
	})
	return home
}

func (h *Home) folder(prefix string) string {
	GinkgoHelper()
	dir, err := os.MkdirTemp(h.Root, prefix)
	Expect(err).NotTo(HaveOccurred())
	return dir
}

// Command prepares `porthole args...`.
func (h *Home) Command(ctx context.Context, args ...string) *exec.Cmd {
	GinkgoHelper()
	h.recordRemote(args)
	cmd := exec.CommandContext(ctx, Binary("porthole"), args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = h.Root, h.Env, 5*time.Second
	return cmd
}

// Run runs `porthole args...` to its end.
func (h *Home) Run(args ...string) Result {
	GinkgoHelper()
	return (&Workspace{Home: h, Dir: h.Root}).Run(args...)
}

// HarnessPID returns the process id of the running harness.
func (h *Home) HarnessPID() int {
	GinkgoHelper()
	status := h.Status()
	Expect(status.PID).To(BeNumerically(">", 1), "no harness is running")
	return status.PID
}

// Status returns the state of the running harness.
func (h *Home) Status() (status api.Status) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(h.Run("status", "--json").OK()), &status)).To(Succeed())
	return status
}
