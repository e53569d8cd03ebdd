package guest

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// mountSystem completes what the image's init began, which mounted the root and /dev.
func mountSystem() error {
	for _, m := range []struct{ kind, path, options string }{
		{"proc", "/proc", ""},
		{"sysfs", "/sys", ""},
		{"devpts", "/dev/pts", "ptmxmode=666,mode=600"},
		{"tmpfs", "/dev/shm", "size=50%"},
		{"tmpfs", "/tmp", "size=50%"},
		{"tmpfs", DataDir, "size=50%,mode=755"},
	} {
		if err := mount(m.kind, m.path, m.kind, unix.MS_NOSUID, m.options); err != nil {
			return err
		}
	}
	for name, target := range map[string]string{"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"} {
		if err := os.Symlink("/proc/self/fd"+target, "/dev/"+name); err != nil {
			return err
		}
	}
	return nil
}

func mountShares(shares []Mount) error {
	for _, share := range shares {
		flags := uintptr(unix.MS_NOSUID | unix.MS_NODEV)
		if share.ReadOnly {
			flags |= unix.MS_RDONLY
		}
		if err := mount(share.Tag, share.Path, "virtiofs", flags, ""); err != nil {
			return err
		}
	}
	return nil
}

func mount(source, path, kind string, flags uintptr, options string) error {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return err
	}
	if err := unix.Mount(source, path, kind, flags, options); err != nil {
		return fmt.Errorf("mount %s on %s: %w", kind, path, err)
	}
	return nil
}
