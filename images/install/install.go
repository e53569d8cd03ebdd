package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"porthole/images/manifest"
)

// Install puts the image at source, a URL or a folder, in force. It continues a download that was
// cut, and waits for any other install in the same store. Running machines keep the image they have.
func (s Store) Install(ctx context.Context, source string, report func(Progress)) (Image, error) {
	from, err := parseSource(source)
	if err != nil {
		return Image{}, err
	}
	want, err := from.manifest(ctx)
	if err != nil {
		return Image{}, err
	}
	image, err := s.install(ctx, from, want, meter{ctx, report})
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		const megabyte = 1_000_000
		return Image{}, fmt.Errorf("the disk that holds %s is full: the install needs up to %d MB. Free some space and install again",
			s.Dir, (want.Archive.Size+want.UnpackedSize())/megabyte+1)
	}
	return image, err
}

func (s Store) install(ctx context.Context, from source, want manifest.Manifest, meter meter) (Image, error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return Image{}, err
	}
	lock := flock.New(filepath.Join(s.Dir, "install.lock"))
	defer lock.Close()
	if free, _ := lock.TryLock(); !free {
		meter.report(Progress{Stage: Waiting})
		if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return Image{}, fmt.Errorf("waiting for another install: %w", err)
		}
	}

	download := filepath.Join(s.Dir, downloadPrefix+want.Archive.SHA256)
	s.prune(download)
	if have, err := s.Current(); err == nil && have.Archive == want.Archive && intact(have, meter) {
		return have, nil
	}
	archive, err := from.archive(ctx, want.Archive, download, meter)
	if err != nil {
		return Image{}, err
	}
	// From here on the download is whole, so only a cancelled install or a full disk has a use for it.
	image, err := s.adopt(archive, want, meter)
	if ctx.Err() == nil && !errors.Is(err, syscall.ENOSPC) {
		download = ""
	}
	s.prune(download)
	return image, err
}

// adopt verifies the archive, unpacks it into a new folder and puts that in force.
func (s Store) adopt(archive string, want manifest.Manifest, meter meter) (Image, error) {
	if err := verify(archive, want.Archive, meter, Progress{Stage: Verifying, Total: want.Archive.Size}); err != nil {
		return Image{}, err
	}
	dir, err := os.MkdirTemp(s.Dir, imagePrefix)
	if err != nil {
		return Image{}, err
	}
	if err := unpack(archive, dir, want, meter); err != nil {
		return Image{}, fmt.Errorf("cannot unpack %s: %w", manifest.ArchiveName(runtime.GOARCH), err)
	}
	err = writeDurably(filepath.Join(dir, manifestFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(want) })
	if err != nil {
		return Image{}, err
	}
	return Image{Manifest: want, Dir: dir}, s.switchTo(dir)
}

// intact lets a second install repair an image that was damaged on the disk.
func intact(image Image, meter meter) bool {
	progress := Progress{Stage: Checking, Total: image.UnpackedSize()}
	for name, sum := range image.Files {
		if verify(image.Path(name), sum, meter, progress) != nil {
			return false
		}
		progress.Done += sum.Size
	}
	return true
}

func verify(path string, want manifest.Sum, meter meter, from Progress) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	got, err := manifest.Copy(io.Discard, meter.watch(io.LimitReader(file, want.Size+1), from))
	if err == nil && got != want {
		return fmt.Errorf("the image's archive is corrupt: it has %d bytes with SHA-256 %s, and its manifest says %d bytes with %s. "+
			"Install again, or from another source", got.Size, got.SHA256, want.Size, want.SHA256)
	}
	return err
}

// writeDurably creates a read-only file that is on the disk before the link to its image moves.
func writeDurably(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
