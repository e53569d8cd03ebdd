package qemu

import (
	"bytes"
	"errors"
	"os/exec"
	"strconv"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
)

// virtiofsd is the program that serves a shared folder to a VM.
type virtiofsd struct {
	path string
	// legacy marks the one that came with QEMU up to 7.2. Its successor has other options.
	legacy bool
}

// findVirtiofsd looks where distributions keep it, which is off the PATH.
func findVirtiofsd() (virtiofsd, error) {
	for _, path := range []string{"/usr/libexec/virtiofsd", "/usr/lib/qemu/virtiofsd", "/usr/lib/virtiofsd"} {
		if help, err := exec.Command(path, "--help").Output(); err == nil {
			return virtiofsd{path: path, legacy: !bytes.Contains(help, []byte("--shared-dir"))}, nil
		}
	}
	return virtiofsd{}, errors.New("virtiofsd, which shares folders with a VM, is not installed. Install it with: sudo apt-get install virtiofsd")
}

// arguments is the command line of the bubblewrap that confines virtiofsd to the share, and in which the
// host's user appears as the guest's. A share that is read-only here is so for a guest's root too.
func (v virtiofsd) arguments(share machine.Share) []string {
	const root = "/share"
	user := strconv.Itoa(guest.UserID)
	bind := "--bind"
	if share.ReadOnly {
		bind = "--ro-bind"
	}
	args := []string{
		"--unshare-all", "--unshare-user", "--uid", user, "--gid", user, "--die-with-parent", "--new-session", "--clearenv",
		"--proc", "/proc", "--ro-bind", "/usr", "/usr", "--ro-bind-try", "/lib", "/lib", "--ro-bind-try", "/lib64", "/lib64",
		bind, share.Host, root,
	}
	if v.legacy {
		// It cannot do without a sandbox of its own, and drops the capabilities once it is in there.
		return append(args, "--cap-add", "ALL", "--", v.path, "--fd=3", "-o", "source="+root+",sandbox=chroot,log_level=warn")
	}
	return append(args, "--cap-drop", "ALL", "--", v.path, "--fd=3", "--shared-dir="+root, "--sandbox=none", "--log-level=error")
}
