package install

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"

	"porthole/images/manifest"
)

// maxWindow bounds the memory that an archive can demand.
const maxWindow = 64 << 20

// unpack accepts exactly the manifest's files, each once, as plain files of the stated size and sum.
// No name or mode in the archive is ever acted on.
func unpack(archive, dir string, want manifest.Manifest, meter meter) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	stream, err := zstd.NewReader(file, zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return err
	}
	defer stream.Close()

	const roomForHeaders = 1 << 20
	size := want.UnpackedSize()
	entries := tar.NewReader(meter.watch(io.LimitReader(stream, size+roomForHeaders), Progress{Stage: Unpacking, Total: size}))
	missing := maps.Clone(want.Files)
	for {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		sum, listed := missing[entry.Name]
		if !listed || entry.Typeflag != tar.TypeReg || entry.Size != sum.Size {
			return fmt.Errorf("its entry %.80q is not a file that the manifest describes. Do not trust this source", entry.Name)
		}
		delete(missing, entry.Name)
		if err := extract(entries, filepath.Join(dir, entry.Name), sum); err != nil {
			return err
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("it lacks %q", slices.Sorted(maps.Keys(missing)))
	}
	return nil
}

func extract(content io.Reader, path string, want manifest.Sum) error {
	return writeDurably(path, func(w io.Writer) error {
		got, err := manifest.Copy(w, content)
		if err == nil && got != want {
			return fmt.Errorf("its %s does not match the manifest's SHA-256 sum. Do not trust this source", filepath.Base(path))
		}
		return err
	})
}
