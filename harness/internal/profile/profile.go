package profile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"filippo.io/age"
)

// part is one file of a profile. Cookies are apart because they are small and
// saved more often.
type part string

const (
	cookies part = "cookies"
	storage part = "storage"
)

func parts() []part { return []part{cookies, storage} }

// Each file is one line, such as "porthole-profile 1 cookies", and an age file.
const (
	magic   = "porthole-profile "
	version = "1"
)

func (p part) firstLine() string { return magic + version + " " + string(p) + "\n" }

// Profile is one workspace's saved state.
type Profile struct {
	dir string
	key *age.X25519Identity
}

func (p *Profile) path(part part) string { return filepath.Join(p.dir, string(part)+".porthole") }

func (p *Profile) isEmpty() bool {
	return !slices.ContainsFunc(parts(), func(part part) bool {
		_, err := os.Lstat(p.path(part))
		return !errors.Is(err, fs.ErrNotExist)
	})
}

// read gives use the clear content of a part, which is empty if it was never saved.
func (p *Profile) read(part part, use func(io.Reader) error) error {
	file, err := os.Open(p.path(part))
	if errors.Is(err, fs.ErrNotExist) {
		return use(strings.NewReader(""))
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewReader(file)
	// A line that cannot be read is not the expected one.
	raw, _ := buffered.ReadSlice('\n')
	if line := string(raw); line != part.firstLine() {
		if strings.HasPrefix(line, magic) && !strings.HasPrefix(line, magic+version) {
			return fmt.Errorf("%s was saved by a newer Porthole. Upgrade, or run `porthole forget` to start afresh", file.Name())
		}
		return damaged(file.Name())
	}
	content, err := age.Decrypt(buffered, p.key)
	if err != nil {
		return damaged(file.Name())
	}
	return use(authenticated{content, file.Name()})
}

// damaged leaves out age's own words, which may quote the file.
func damaged(path string) error {
	return fmt.Errorf("%s is damaged, or was saved under another key. %s", path, startAfresh)
}

// authenticated names the file whose content fails its check.
type authenticated struct {
	content io.Reader
	path    string
}

func (a authenticated) Read(p []byte) (int, error) {
	n, err := a.content.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(a.path)
	}
	return n, err
}

func (p *Profile) write(part part, content io.Reader) error {
	return replaceFile(p.path(part), func(file io.Writer) error {
		if _, err := io.WriteString(file, part.firstLine()); err != nil {
			return err
		}
		encrypted, err := age.Encrypt(file, p.key.Recipient())
		if err != nil {
			return err
		}
		if _, err := io.Copy(encrypted, content); err != nil {
			return err
		}
		return encrypted.Close()
	})
}

// partialSuffix is fixed, so that a save cut short leaves one file at most.
const partialSuffix = ".partial"

// replaceFile leaves the old file in place until the new one is whole and on the disk.
func replaceFile(path string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path+partialSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
