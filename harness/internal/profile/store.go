// Package profile keeps a workspace's cookies and site storage between
// browsers, encrypted and authenticated under a key of that workspace.
//
// What a browser hands over is opaque here: it is encrypted as it arrives, and
// only a machine ever unpacks it.
package profile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"filippo.io/age"

	"porthole/harness/api"
)

// Store holds the profiles of all workspaces.
type Store struct {
	dir  string
	keys keys
}

// NewStore returns the store of a home. It touches nothing yet.
func NewStore(home api.Home) *Store {
	store := &Store{dir: home.Path("browser-profiles"), keys: keys{dir: home.Path("keys")}}
	if home.Moved {
		return store
	}
	store.keys.ring = systemKeyring{}
	if support, err := os.UserConfigDir(); err == nil && runtime.GOOS == "darwin" {
		store.dir = filepath.Join(support, "BromureAC", "browser-profiles")
	}
	return store
}

// Open returns a workspace's profile, having checked every byte of it. It makes
// a key only for a workspace that has nothing saved.
func (s *Store) Open(ctx context.Context, workspace string) (*Profile, error) {
	p := s.locked(workspace)
	key, err := s.keys.find(ctx, workspace)
	if errors.Is(err, errNoKey) && p.isEmpty() {
		key, err = s.keys.create(ctx, workspace)
	}
	if errors.Is(err, errNoKey) {
		return nil, fmt.Errorf("the key of the profile in %s is missing, or in a keyring that this session lacks. %s", p.dir, startAfresh)
	}
	if err != nil {
		return nil, err
	}
	if p.key, err = age.ParseX25519Identity(key); err != nil {
		return nil, fmt.Errorf("the key of the profile in %s is damaged. %s", p.dir, startAfresh)
	}
	for _, part := range parts() {
		err := p.read(part, func(content io.Reader) error {
			_, err := io.Copy(io.Discard, content)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

const startAfresh = "Restore it from a backup, or run `porthole forget` to start afresh"

func (s *Store) locked(workspace string) *Profile {
	return &Profile{dir: filepath.Join(s.dir, workspace)}
}

// Forget erases a workspace's profile and key, and reports whether there was a
// profile. Files of other programs stay.
func (s *Store) Forget(ctx context.Context, workspace string) (existed bool, err error) {
	p := s.locked(workspace)
	existed = !p.isEmpty()
	for _, part := range parts() {
		err = errors.Join(err, removeIfThere(p.path(part)), removeIfThere(p.path(part)+partialSuffix))
	}
	if err != nil {
		return existed, err
	}
	_ = os.Remove(p.dir) // It stays if it holds anything else.
	return existed, s.keys.erase(ctx, workspace)
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
