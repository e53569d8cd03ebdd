package rig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/harness/api"
)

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

// Command prepares `porthole args...` in the workspace. One that may start an agent has the workspace recorded.
func (w *Workspace) Command(ctx context.Context, args ...string) *exec.Cmd {
	GinkgoHelper()
	if len(args) > 0 && (args[0] == "mcp" || args[0] == "run") && w.Dir != w.Home.Root {
		w.Trace()
	}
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

// Set changes a setting, and agrees to its warning.
func (w *Workspace) Set(key, value string) {
	GinkgoHelper()
	w.Run("settings", "set", key, value, "--yes").OK()
}

// BrowserState is for Eventually. It asks the API, which is cheaper than a command, and is "" with no harness.
func (w *Workspace) BrowserState() api.BrowserState {
	status, _ := api.NewClient(api.Home{Dir: w.Home.Dir}).Status(context.Background())
	for _, workspace := range status.Workspaces {
		if workspace.Folder == w.Dir {
			return workspace.Browser
		}
	}
	return ""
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
