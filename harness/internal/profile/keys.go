package profile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/zalando/go-keyring"
)

const (
	keyringService = "Porthole browser profile"
	// keyringTimeout leaves a person time to unlock it, within one tool call.
	keyringTimeout = 30 * time.Second
)

var errNoKey = errors.New("no key")

// secretStore is a keyring. Its calls may wait for a person.
type secretStore interface {
	// Present tells a computer with no keyring from one whose keyring is locked.
	Present() bool
	Get(account string) (string, error)
	Set(account, secret string) error
	Delete(account string) error
}

// keys keeps each workspace's key in the keyring, or in dir where there is none.
type keys struct {
	dir  string
	ring secretStore // nil when PORTHOLE_HOME keeps everything together
}

func (k keys) path(workspace string) string { return filepath.Join(k.dir, workspace+".key") }

func (k keys) find(ctx context.Context, workspace string) (string, error) {
	// A key made before the computer had a keyring stays in its file.
	key, err := os.ReadFile(k.path(workspace))
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(key)), err
	}
	return k.askKeyring(ctx, func() (string, error) { return k.ring.Get(workspace) })
}

func (k keys) create(ctx context.Context, workspace string) (string, error) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return "", err
	}
	key := identity.String()
	_, err = k.askKeyring(ctx, func() (string, error) { return "", k.ring.Set(workspace, key) })
	if errors.Is(err, errNoKey) {
		err = replaceFile(k.path(workspace), func(file io.Writer) error {
			_, err := fmt.Fprintln(file, key)
			return err
		})
	}
	return key, err
}

func (k keys) erase(ctx context.Context, workspace string) error {
	_, err := k.askKeyring(ctx, func() (string, error) { return "", k.ring.Delete(workspace) })
	if errors.Is(err, errNoKey) {
		err = nil
	}
	return errors.Join(err, removeIfThere(k.path(workspace)))
}

// askKeyring returns errNoKey if there is no keyring, or no such entry in it.
func (k keys) askKeyring(ctx context.Context, ask func() (string, error)) (string, error) {
	type answer struct {
		secret string
		err    error
	}
	answered := make(chan answer, 1)
	go func() {
		if k.ring == nil || !k.ring.Present() {
			answered <- answer{err: keyring.ErrNotFound}
			return
		}
		secret, err := ask()
		answered <- answer{secret, err}
	}()
	var got answer
	select {
	case got = <-answered:
	case <-time.After(keyringTimeout):
		got.err = errors.New("no answer")
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	switch {
	case errors.Is(got.err, keyring.ErrNotFound):
		return "", errNoKey
	case got.err != nil:
		return "", fmt.Errorf("the system keyring, which holds the profile's key, is locked or out of reach (%w). Unlock it and run `porthole stop`", got.err)
	}
	return got.secret, nil
}
