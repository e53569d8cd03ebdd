// Package build makes the browser image from Debian's packages.
package build

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"porthole/images/manifest"
)

// release is the Debian release of the image.
const release = "trixie"

const keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"

//go:embed recipe
var recipe embed.FS

// Architectures lists what an image can be built for, on a computer of either kind.
func Architectures() []string { return []string{"amd64", "arm64"} }

// Build writes the manifest and the archive of a new image into dir. Its tools write to log.
func Build(ctx context.Context, dir, arch string, log io.Writer) (manifest.Manifest, error) {
	if !slices.Contains(Architectures(), arch) {
		return manifest.Manifest{}, fmt.Errorf("there is no image for %q: choose from %s", arch, strings.Join(Architectures(), ", "))
	}
	if err := checkTools(); err != nil {
		return manifest.Manifest{}, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return manifest.Manifest{}, err
	}
	// apt cannot work below a path with odd characters, and /tmp is often too small for 3 GB.
	work, err := os.MkdirTemp(scratchDir(), "porthole-image-")
	if err != nil {
		return manifest.Manifest{}, err
	}
	defer os.RemoveAll(work)
	if err := assemble(ctx, work, arch, log); err != nil {
		return manifest.Manifest{}, fmt.Errorf("cannot assemble the image (the lines above say why): %w", err)
	}
	fmt.Fprintln(log, "Compressing the image")
	return Pack(ctx, work, dir, arch)
}

func scratchDir() string {
	if dir := os.Getenv("TMPDIR"); dir != "" {
		return dir
	}
	return "/var/tmp"
}

func checkTools() error {
	if runtime.GOOS != "linux" {
		return errors.New("the image is built on Debian or Ubuntu: build it there, then run `porthole image install DIR` here")
	}
	var missing []string
	for _, need := range []struct{ program, debianPackage string }{
		{"mmdebstrap", "mmdebstrap"},
		{"mkfs.erofs", "erofs-utils"},
		{"kmod", "kmod"},
		{"cpio", "cpio"},
		{"xz", "xz-utils"},
		{"bwrap", "bubblewrap"},
	} {
		if _, err := exec.LookPath(need.program); err != nil {
			missing = append(missing, need.debianPackage)
		}
	}
	if _, err := os.Stat(keyring); err != nil {
		missing = append(missing, "debian-archive-keyring")
	}
	if len(missing) > 0 {
		return fmt.Errorf("tools that build the image are missing: run `sudo apt-get install %s`", strings.Join(missing, " "))
	}
	return nil
}

func assemble(ctx context.Context, work, arch string, log io.Writer) error {
	files, err := fs.Sub(recipe, "recipe")
	if err != nil {
		return err
	}
	if err := os.CopyFS(work, files); err != nil {
		return err
	}
	script := exec.CommandContext(ctx, "sh", append([]string{filepath.Join(work, "assemble.sh"), arch, release}, aptSources(ctx)...)...)
	script.Dir, script.Stdout, script.Stderr = work, log, log
	script.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	script.Cancel = func() error { return syscall.Kill(-script.Process.Pid, syscall.SIGKILL) }
	return script.Run()
}
