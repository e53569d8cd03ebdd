// Package install keeps the browser image on this computer.
//
// A store holds one folder for each image and a link, "current", to the one in force. An install
// fills a new folder and then moves the link, so a failure at any point leaves the old image whole.
package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"

	"porthole/images/manifest"
)

const (
	currentLink    = "current"
	imagePrefix    = "image-"
	downloadPrefix = "download-"
	manifestFile   = "manifest.json"
)

// ErrNotInstalled means that the store has no image that a machine can boot.
var ErrNotInstalled = errors.New("the browser image is not installed: run `porthole image install URL|DIR` (a download of up to 500 MB)")

// Store is the folder that holds the installed image. It need not exist yet.
type Store struct{ Dir string }

// Image is an installed image.
type Image struct {
	manifest.Manifest
	Dir string `json:"dir"`
}

// Path gives the place of one of the manifest's files.
func (i Image) Path(name string) string { return filepath.Join(i.Dir, name) }

// Current returns the image in force. Use Hold to boot it.
func (s Store) Current() (Image, error) {
	image, release, err := s.Hold()
	if err != nil {
		return Image{}, err
	}
	return image, release()
}

// Hold returns the image in force, and keeps installs from deleting it until release is called.
func (s Store) Hold() (image Image, release func() error, err error) {
	link := filepath.Join(s.Dir, currentLink)
	for tried := ""; ; {
		name, linkErr := os.Readlink(link)
		switch {
		case errors.Is(linkErr, fs.ErrNotExist):
			return Image{}, nil, ErrNotInstalled
		case linkErr != nil:
			return Image{}, nil, linkErr
		case name == tried:
			return Image{}, nil, fmt.Errorf("%s cannot be used (%w), so %w", link, err, ErrNotInstalled)
		}
		// This also fails when an install has just replaced the image: the link then has a new target.
		if image, release, err = hold(filepath.Join(s.Dir, name)); err == nil {
			return image, release, nil
		}
		tried = name
	}
}

func hold(dir string) (Image, func() error, error) {
	lock := useLock(dir)
	if err := lock.RLock(); err != nil {
		return Image{}, nil, err
	}
	image, err := load(dir)
	if err != nil {
		return Image{}, nil, errors.Join(err, lock.Close())
	}
	return image, lock.Close, nil
}

// useLock is shared by the users of an image, and exclusive to whoever deletes it.
func useLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

func load(dir string) (Image, error) {
	file, err := os.Open(filepath.Join(dir, manifestFile))
	if err != nil {
		return Image{}, err
	}
	defer file.Close()
	m, err := manifest.Read(file, runtime.GOARCH)
	if err != nil {
		return Image{}, err
	}
	image := Image{Manifest: m, Dir: dir}
	for name, sum := range m.Files {
		if info, err := os.Stat(image.Path(name)); err != nil || info.Size() != sum.Size {
			return Image{}, fmt.Errorf("its %s is missing or cut", name)
		}
	}
	return image, nil
}

// switchTo puts the image in dir in force, in one step.
func (s Store) switchTo(dir string) error {
	link := filepath.Join(dir, currentLink)
	if err := os.Symlink(filepath.Base(dir), link); err != nil {
		return err
	}
	return os.Rename(link, filepath.Join(s.Dir, currentLink))
}

// prune deletes every download but the one named, and the images that are neither in force nor held.
// What it cannot delete only takes space, and the next install tries again.
func (s Store) prune(keepDownload string) {
	current, _ := os.Readlink(filepath.Join(s.Dir, currentLink))
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(s.Dir, entry.Name())
		switch {
		case strings.HasPrefix(name, downloadPrefix) && path != keepDownload:
			_ = os.Remove(path)
		case strings.HasPrefix(name, imagePrefix) && name != current:
			lock := useLock(path)
			if unused, _ := lock.TryLock(); unused {
				_ = os.RemoveAll(path)
			}
			_ = lock.Close()
		}
	}
}
