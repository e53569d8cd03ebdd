package settings

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"porthole/harness/api"
)

// maxFile is far beyond any real file, and keeps reading one quick.
const maxFile = 16 << 10

// Store is the two files behind a workspace's settings. Neither has to exist.
type Store struct {
	// Shared holds the harness's settings.
	Shared string
	// Own holds the workspace's.
	Own string
}

// NewStore returns the store of the workspace with this ID.
func NewStore(home api.Home, workspaceID string) Store {
	return Store{Shared: home.Path("settings.toml"), Own: home.Path("settings", workspaceID+".toml")}
}

// Load reads both files. An error names the file and the line at fault.
func (st Store) Load() (Settings, error) {
	s := Defaults()
	err := load(&s, st.Shared, true)
	if err == nil {
		err = load(&s, st.Own, false)
	}
	return s, err
}

// LoadShared is for commands that belong to no workspace.
func LoadShared(home api.Home) (Settings, error) {
	s := Defaults()
	err := load(&s, NewStore(home, "").Shared, true)
	return s, err
}

func load(s *Settings, path string, shared bool) error {
	d, err := readDocument(path)
	if err == nil {
		err = d.apply(s, shared)
	}
	return inFile(path, err)
}

func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

func readDocument(path string) (document, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return parseDocument("version = " + formatVersion)
	}
	if err != nil {
		return document{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return document{}, err
	}
	if len(text) > maxFile {
		return document{}, fmt.Errorf("the file is larger than %d KiB: shorten it", maxFile>>10)
	}
	return parseDocument(string(text))
}

// Stamp changes whenever either file does. It is cheap, and comparable with ==.
type Stamp [2]struct{ modified, size int64 }

// Stamp returns the files' present stamp.
func (st Store) Stamp() (stamp Stamp) {
	for i, path := range [...]string{st.Shared, st.Own} {
		if info, err := os.Stat(path); err == nil {
			stamp[i].modified, stamp[i].size = info.ModTime().UnixNano(), info.Size()
		}
	}
	return stamp
}

// Set saves one value, written as on the command line, and leaves the rest of
// its file as it is. It saves nothing unless the whole file then loads.
func (st Store) Set(key, value string) error {
	s := Defaults()
	d, err := s.find(key)
	if err != nil {
		return err
	}
	if err := d.parse(value); err != nil {
		return err
	}
	path := st.Own
	if d.shared {
		path = st.Shared
	}
	if err := os.MkdirAll(filepath.Dir(st.Own), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(st.Own), ".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return inFile(path, rewrite(path, d))
}

func rewrite(path string, d declaration) error {
	before, err := readDocument(path)
	if err != nil {
		return err
	}
	text, err := before.with(d.key, d.field.value())
	if err != nil {
		return err
	}
	if len(text) > maxFile {
		return fmt.Errorf("the file would be larger than %d KiB: give a shorter value", maxFile>>10)
	}
	after, err := parseDocument(text)
	if err != nil {
		return err
	}
	if err := after.apply(new(Settings), d.shared); err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil { // a link into someone's dotfiles stays one
		path = target
	}
	if err := os.WriteFile(path+".new", []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// Format writes a setting's value as its file does.
func Format(setting Setting) string {
	text, _ := document{}.with("v", setting.Value) // every field's value has a TOML form
	return strings.TrimSpace(strings.TrimPrefix(text, "v = "))
}
