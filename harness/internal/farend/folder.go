package farend

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// maxPath is PATH_MAX on macOS, the smaller of the two systems'.
const maxPath = 1024

// Folder is [Files] on this computer's disk.
type Folder struct {
	Dir string
	// Private folders are refused, as every .git is.
	Private []string
}

// Open implements [Files].
func (f Folder) Open(_ context.Context, path string) (io.ReadCloser, error) {
	root, name, err := f.enter(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO would block the open
	if err != nil {
		return nil, f.explain(path, err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, notAFile(path)
	}
	return file, nil
}

// Create implements [Files].
func (f Folder) Create(_ context.Context, path string, overwrite bool, content io.Reader) error {
	root, name, err := f.enter(path)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	mode := fs.FileMode(0o644)
	switch info, err := root.Lstat(name); {
	case strings.HasSuffix(path, "/"), err == nil && !info.Mode().IsRegular():
		return notAFile(path)
	case err == nil && !overwrite:
		return f.explain(path, fs.ErrExist)
	case err == nil:
		mode = info.Mode().Perm()
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return f.explain(path, err)
	}
	draft := filepath.Join(filepath.Dir(name), ".porthole-"+rand.Text())
	defer func() { _ = root.Remove(draft) }()
	if err := writeNew(root, draft, mode, content); err != nil {
		return f.explain(path, err)
	}
	if !overwrite { // take the name first, since a rename replaces whatever has appeared meanwhile
		if err := writeNew(root, name, mode, strings.NewReader("")); err != nil {
			return f.explain(path, err)
		}
	}
	return f.explain(path, root.Rename(draft, name))
}

func writeNew(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// enter judges a path by where its links lead, and returns that place's name
// under a root, which holds even if a link changes afterwards.
func (f Folder) enter(path string) (*os.Root, string, error) {
	if path == "" || len(path) > maxPath {
		return nil, "", errors.New("the path is empty or too long: give a file's path in the workspace's folder")
	}
	dir, err := filepath.EvalSymlinks(f.Dir)
	if err != nil {
		return nil, "", fmt.Errorf("the workspace's folder cannot be opened: %w", err)
	}
	named := filepath.Clean(path)
	if !filepath.IsAbs(named) {
		named = filepath.Join(dir, named)
	}
	place := followLinks(named)
	name, err := filepath.Rel(dir, place)
	if err != nil || !filepath.IsLocal(name) || path == "~" || strings.HasPrefix(path, "~/") {
		return nil, "", fmt.Errorf("%q is outside the workspace's folder: give a path inside %s", path, f.Dir)
	}
	if inGit(name) || inGit(strings.TrimPrefix(named, dir)) {
		return nil, "", fmt.Errorf("%q is inside .git, which the file tools never enter: give another path", path)
	}
	if f.isPrivate(place) {
		return nil, "", fmt.Errorf("%q is inside Porthole's own state, which the file tools never enter: give another path", path)
	}
	root, err := os.OpenRoot(dir)
	return root, name, err
}

// maxLinks is Linux's own limit, and ends a loop of links.
const maxLinks = 40

// followLinks resolves an absolute path whose end need not exist. It follows a
// link to nowhere too, since creating a file would.
func followLinks(path string) string {
	links := 0
	var follow func(path string) string
	follow = func(path string) string {
		if resolved, err := filepath.EvalSymlinks(path); err == nil || filepath.Dir(path) == path {
			return cmp.Or(resolved, path)
		}
		parent := follow(filepath.Dir(path))
		path = filepath.Join(parent, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if links++; links > maxLinks {
			return "/" // outside any folder that holds the link
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(parent, target)
		}
		return follow(target)
	}
	return follow(path)
}

func inGit(name string) bool {
	return strings.Contains("/"+strings.ToLower(name)+"/", "/.git/")
}

// Case is ignored because a Mac's disk ignores it.
func (f Folder) isPrivate(place string) bool {
	for _, private := range f.Private {
		if strings.HasPrefix(strings.ToLower(place)+"/", strings.ToLower(followLinks(private))+"/") {
			return true
		}
	}
	return false
}

func notAFile(path string) error {
	return fmt.Errorf("%q is a folder or a device: give the path of a regular file", path)
}

// explain names the caller's path in place of the system call and the draft.
func (f Folder) explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%q in %s: %w", path, f.Dir, err)
}
