// Package manifest is the published format of the browser image: what the builder writes and the
// installer checks.
package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
)

// Format changes whenever an image and a harness of different formats cannot work together.
const Format = 1

// The files of an image.
const (
	Kernel = "kernel"
	Initrd = "initrd"
	Root   = "root.erofs"
)

// The limits on what is downloaded and on what it unpacks to.
const (
	MaxArchiveSize  = 500_000_000
	maxFileSize     = 4 << 30
	maxManifestSize = 64 << 10
)

// Files lists every file of an image.
func Files() []string { return []string{Kernel, Initrd, Root} }

// Name is the manifest's file name. Both architectures can be published in one folder.
func Name(arch string) string { return "porthole-image-" + arch + ".json" }

// ArchiveName is the file name of the archive beside the manifest.
func ArchiveName(arch string) string { return "porthole-image-" + arch + ".tar.zst" }

// Manifest describes one build of the image.
type Manifest struct {
	Format   int               `json:"format"`
	Arch     string            `json:"arch"`
	Built    time.Time         `json:"built"`
	Versions map[string]string `json:"versions"`
	Archive  Sum               `json:"archive"`
	Files    map[string]Sum    `json:"files"`
}

// Sum identifies a file's content.
type Sum struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Copy copies src to dst and returns the sum of what passed.
func Copy(dst io.Writer, src io.Reader) (Sum, error) {
	hash := sha256.New()
	size, err := io.CopyBuffer(io.MultiWriter(dst, hash), struct{ io.Reader }{src}, make([]byte, 1<<20))
	return Sum{Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, err
}

// Read parses a manifest that nobody vouches for, and accepts it only for the given architecture.
func Read(r io.Reader, arch string) (Manifest, error) {
	var m Manifest
	if err := json.NewDecoder(io.LimitReader(r, maxManifestSize)).Decode(&m); err != nil {
		return Manifest{}, fmt.Errorf("it is not an image manifest: %w", err)
	}
	if m.Format != Format {
		return Manifest{}, fmt.Errorf("it has format %d and this Porthole reads format %d: use the image of the same release", m.Format, Format)
	}
	if m.Arch != arch {
		return Manifest{}, fmt.Errorf("it is for %q and this computer is %s", m.Arch, arch)
	}
	if len(m.Files) != len(Files()) {
		return Manifest{}, fmt.Errorf("it must list exactly the files %q", Files())
	}
	for name, version := range m.Versions {
		if strings.ContainsFunc(name+version, unicode.IsControl) {
			return Manifest{}, fmt.Errorf("its version of %.40q holds a control character", name)
		}
	}
	if err := m.Archive.check(MaxArchiveSize); err != nil {
		return Manifest{}, fmt.Errorf("its archive %w", err)
	}
	for _, name := range Files() {
		if err := m.Files[name].check(maxFileSize); err != nil {
			return Manifest{}, fmt.Errorf("its %s %w", name, err)
		}
	}
	return m, nil
}

// UnpackedSize is the disk space that the installed image takes.
func (m Manifest) UnpackedSize() (size int64) {
	for _, file := range m.Files {
		size += file.Size
	}
	return size
}

func (s Sum) check(limit int64) error {
	if s.Size <= 0 || s.Size > limit {
		return fmt.Errorf("has %d bytes, outside the range 1 to %d", s.Size, limit)
	}
	if sum, _ := hex.DecodeString(s.SHA256); len(sum) != sha256.Size || hex.EncodeToString(sum) != s.SHA256 {
		return errors.New("has no SHA-256 sum in lower-case hex")
	}
	return nil
}
