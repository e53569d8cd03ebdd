package vm

import (
	"errors"
	"io"
	"os"

	"github.com/cavaliergopher/cpio"
)

// writeInitrd appends the agent to the image's ramdisk, so that the agent is always of the harness's
// own build. The kernel unpacks one archive after the other.
func writeInitrd(w io.Writer, imageInitrd string, agent *os.File) error {
	base, err := os.Open(imageInitrd)
	if err != nil {
		return err
	}
	defer base.Close()
	info, err := agent.Stat()
	if err != nil {
		return err
	}
	if _, err := io.Copy(w, base); err != nil {
		return err
	}
	archive := cpio.NewWriter(w)
	if err := archive.WriteHeader(&cpio.Header{Name: "agent", Mode: cpio.TypeReg | 0o755, Size: info.Size(), Links: 1}); err != nil {
		return err
	}
	_, err = io.Copy(archive, agent)
	return errors.Join(err, archive.Close())
}
