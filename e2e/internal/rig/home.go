package rig

import (
	"bytes"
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

// Workspace is a folder in which commands and agents start.
type Workspace struct {
	Home *Home
	Dir  string
}

// Workspace makes a new, empty workspace.
func (h *Home) Workspace() *Workspace {
	GinkgoHelper()
	return &Workspace{Home: h, Dir: h.folder("project")}
}

// Command prepares `porthole args...` in the workspace.
func (w *Workspace) Command(ctx context.Context, args ...string) *exec.Cmd {
	GinkgoHelper()
	cmd := w.Home.Command(ctx, args...)
	cmd.Dir = w.Dir
	return cmd
}

// Run runs `porthole args...` in the workspace, to its end.
func (w *Workspace) Run(args ...string) Result {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	return Finish(w.Command(ctx, args...))
}

// Path returns the absolute path of a file of the workspace.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Dir, name) }

// Write makes a file of the workspace, with its parents, and returns its absolute path.
func (w *Workspace) Write(name, content string) string {
	GinkgoHelper()
	path := w.Path(name)
	Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
	return path
}

// Read returns the content of a file of the workspace.
func (w *Workspace) Read(name string) string {
	GinkgoHelper()
	content, err := os.ReadFile(w.Path(name))
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 after a signal
}

// Finish runs a command to its end. A failing exit status is a result, not a failure of the spec.
func Finish(cmd *exec.Cmd) Result {
	GinkgoHelper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	Expect(cmd.Start()).To(Succeed())
	err := cmd.Wait()
	GinkgoWriter.Printf("$ %.300s (error: %v)\n%.2000s%.2000s", cmd, err, &stdout, &stderr)
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// OK insists that the command succeeded, and returns its output.
func (r Result) OK() string {
	GinkgoHelper()
	Expect(r.Code).To(BeZero(), "the command failed: %s%s", r.Stdout, r.Stderr)
	return r.Stdout
}
