package build

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"porthole/images/manifest"
)

// Pack turns the assembled files in work into an archive and its manifest in dir. An image that is
// already there stays until the new archive is whole.
func Pack(ctx context.Context, work, dir, arch string) (manifest.Manifest, error) {
	versions, err := os.ReadFile(filepath.Join(work, "versions"))
	if err != nil {
		return manifest.Manifest{}, err
	}
	m := manifest.Manifest{
		Format:   manifest.Format,
		Arch:     arch,
		Built:    time.Now().UTC().Truncate(time.Second),
		Versions: map[string]string{},
		Files:    map[string]manifest.Sum{},
	}
	for line := range strings.Lines(string(versions)) {
		name, version, _ := strings.Cut(strings.TrimSpace(line), " ")
		m.Versions[name] = version
	}

	path := filepath.Join(dir, manifest.ArchiveName(arch))
	archive, err := os.Create(path + ".new")
	if err != nil {
		return m, err
	}
	defer os.Remove(archive.Name())
	defer archive.Close()
	defer context.AfterFunc(ctx, func() { _ = archive.Close() })()
	if err := compress(archive, work, m.Files); err != nil {
		return m, errors.Join(ctx.Err(), err)
	}
	if m.Archive, err = manifest.Copy(io.Discard, io.NewSectionReader(archive, 0, 1<<62)); err != nil {
		return m, err
	}
	if m.Archive.Size > manifest.MaxArchiveSize {
		return m, fmt.Errorf("the archive has %d bytes, and installs accept %d: take something out of the image", m.Archive.Size, manifest.MaxArchiveSize)
	}
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return m, err
	}
	if err := os.Rename(archive.Name(), path); err != nil {
		return m, err
	}
	return m, os.WriteFile(filepath.Join(dir, manifest.Name(arch)), append(text, '\n'), 0o644)
}

// compress writes the image's files to w, and notes their sums.
func compress(w io.Writer, work string, sums map[string]manifest.Sum) error {
	stream, err := zstd.NewWriter(w)
	if err != nil {
		return err
	}
	entries := tar.NewWriter(stream)
	for _, name := range manifest.Files() {
		if sums[name], err = addFile(entries, filepath.Join(work, name)); err != nil {
			return errors.Join(err, stream.Close())
		}
	}
	return errors.Join(entries.Close(), stream.Close())
}

func addFile(entries *tar.Writer, path string) (manifest.Sum, error) {
	file, err := os.Open(path)
	if err != nil {
		return manifest.Sum{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return manifest.Sum{}, err
	}
	if err := entries.WriteHeader(&tar.Header{Name: info.Name(), Size: info.Size(), Mode: 0o444}); err != nil {
		return manifest.Sum{}, err
	}
	return manifest.Copy(entries, file)
}
