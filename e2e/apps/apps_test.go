// Package apps_test drives real apps on a real Vite dev server.
package apps_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
func TestApps(t *testing.T) { rig.Run(t, "Apps") }

// startVite copies an app into the workspace and serves it there, on 127.0.0.1 only.
// What the app posts to /tell or /api goes to the backend.
func startVite(workspace *rig.Workspace, app string, backend *rig.Site) (url string) {
	GinkgoHelper()
	modules := rig.Path("e2e/apps/node_modules")
	Expect(modules).To(BeADirectory(), "run make e2e, which installs them")
	Expect(os.CopyFS(workspace.Dir, os.DirFS(rig.Path("e2e/apps", app)))).To(Succeed())
	Expect(os.Symlink(modules, workspace.Path("node_modules"))).To(Succeed())

	port := rig.NewPort()
	vite := exec.Command("node", modules+"/vite/bin/vite.js", "--config", rig.Path("e2e/apps/vite.config.js"), "--port", strconv.Itoa(port))
	vite.Dir, vite.Stdout, vite.Stderr = workspace.Dir, GinkgoWriter, GinkgoWriter
	vite.Env = append(os.Environ(), "BACKEND="+backend.URLAt("127.0.0.1", ""))
	Expect(vite.Start()).To(Succeed())
	DeferCleanup(func() {
		Expect(vite.Process.Kill()).To(Succeed())
		_, _ = vite.Process.Wait()
	})
	Eventually(func() error {
		connection, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err != nil {
			return err
		}
		return connection.Close()
	}).Should(Succeed())
	return fmt.Sprintf("http://localhost:%d/", port)
}
