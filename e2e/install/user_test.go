package install_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// user is not root, has an installed porthole on the PATH, and has set nothing else up.
type user struct {
	bin, home string
	identity  syscall.SysProcAttr
}

func newUser(bin string) *user {
	GinkgoHelper()
	home, err := os.MkdirTemp("", "ph")
	Expect(err).NotTo(HaveOccurred())
	u := &user{bin: bin, home: home}
	Expect(os.Mkdir(u.project(), 0o755)).To(Succeed())

	const id = 65534
	if err := filepath.WalkDir(home, func(path string, _ fs.DirEntry, _ error) error { return os.Chown(path, id, id) }); err == nil {
		u.identity.Credential = &syscall.Credential{Uid: id, Gid: id}
	} else {
		// The suite is an ordinary user's, and is root only in its namespace. A nested one undoes that.
		self := []syscall.SysProcIDMap{{ContainerID: 1000, HostID: 0, Size: 1}}
		u.identity = syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: self, GidMappings: self}
	}
	rig.Record(home, u.project(), u.run)
	DeferCleanup(func() {
		rig.StopRecording(home)
		u.run("stop")
		Eventually(os.RemoveAll).WithArguments(home).Should(Succeed())
	})
	return u
}

func (u *user) project() string { return filepath.Join(u.home, "project") }

func (u *user) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(u.bin, "porthole"), args...)
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = u.project(), &u.identity, rig.Patience
	cmd.Env = []string{"HOME=" + u.home, "PATH=" + u.bin + ":/usr/local/bin:/usr/bin:/bin"}
	return cmd
}

func (u *user) run(args ...string) rig.Result {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*rig.Patience)
	defer cancel()
	return rig.Finish(u.command(ctx, args...))
}
