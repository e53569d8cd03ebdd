package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
)

// Bubblewrap's own descriptors follow the agent's.
const (
	infoFD = guest.SandboxAgentFD + 1 + iota // where it reports the sandbox's first process
	filterFD
)

const mebibyte = 1 << 20

// arguments is bubblewrap's command line. Nothing of the host is in the
// sandbox unless it is named here.
func arguments(spec machine.Spec, chromium string) []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--uid", "0", "--gid", "0",
		"--hostname", string(spec.Role),
		"--die-with-parent", "--new-session", "--as-pid-1", "--clearenv",
		"--info-fd", strconv.Itoa(infoFD), "--seccomp", strconv.Itoa(filterFD),
		// The agent sets up the network, listens on any port, and maps the user
		// in a nested namespace. Nobody in the sandbox may change its mounts.
		"--cap-drop", "ALL",
		"--cap-add", "CAP_NET_ADMIN", "--cap-add", "CAP_NET_RAW", "--cap-add", "CAP_NET_BIND_SERVICE",
		"--cap-add", "CAP_SETFCAP",
		"--proc", "/proc", "--dev", "/dev",
	}
	if os.Geteuid() == 0 {
		// The kernel lets root's uid write its settings without any capability.
		args = append(args, "--ro-bind", "/proc/sys", "/proc/sys")
	}
	args = append(args, scratchSpace(spec.Role)...)
	args = append(args, systemFiles(spec.Role)...)
	if chromium != "" && !strings.HasPrefix(chromium, "/usr/") {
		args = append(args, "--ro-bind", filepath.Dir(chromium), filepath.Dir(chromium))
	}
	for _, share := range spec.Shares {
		bind := "--bind"
		if share.ReadOnly {
			bind = "--ro-bind"
		}
		args = append(args, bind, share.Host, share.Guest)
	}
	return append(args,
		// These two are in memory, and have no size limit.
		"--remount-ro", "/dev", "--remount-ro", "/",
		"--chdir", "/",
		"--", "/proc/self/fd/"+strconv.Itoa(guest.SandboxAgentFD),
		guest.Command, guest.ModeSandbox, string(spec.Role), chromium)
}

// scratchSpace is all that a machine can write to, apart from its shares. It
// is in memory, so no byte of a profile reaches the host's disk.
func scratchSpace(role machine.Role) []string {
	tmpfs := func(dir string, mebibytes int64) []string {
		return []string{"--size", strconv.FormatInt(mebibytes*mebibyte, 10), "--tmpfs", dir}
	}
	args := append(tmpfs("/etc", 1), tmpfs("/run", 16)...)
	args = append(args, tmpfs("/dev/shm", 1024)...)
	if role == machine.Browser {
		return append(append(args, tmpfs("/tmp", 256)...), tmpfs(guest.DataDir, 1024)...)
	}
	return append(append(args, tmpfs("/tmp", 4096)...), tmpfs("/var/tmp", 4096)...)
}

// systemFiles shows the host's programs, with the parts of /etc that they need
// and that hold no secret.
func systemFiles(role machine.Role) []string {
	paths := []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
		"/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime",
		"/etc/fonts", "/var/cache/fontconfig",
		"/etc/ssl/certs", "/etc/ca-certificates", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
		"/sys/devices/system/cpu",
	}
	if role == machine.Workspace {
		paths = append(paths, "/etc/os-release", "/etc/services", "/etc/protocols", "/etc/mime.types",
			"/etc/terminfo", "/etc/inputrc", "/etc/bash.bashrc", "/etc/ssl/openssl.cnf")
	}
	var args []string
	for _, path := range paths {
		if target, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/" {
			args = append(args, "--symlink", target, path)
		} else {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	return args
}
