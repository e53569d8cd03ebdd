package httpmcp

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"porthole/harness/api"
)

const tokenPrefix = "porthole_"

var tokenName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{0,39}$`)

// Tokens keeps a digest of each token, in a file with the token's name. They
// are read at each request, so a change needs no restart.
type Tokens struct{ dir string }

// NewTokens returns the tokens of a home.
func NewTokens(home api.Home) Tokens { return Tokens{dir: home.Path("tokens")} }

// Create returns a new token, which cannot be had again.
func (t Tokens) Create(name string) (string, error) {
	name, err := cleanName(name)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(t.dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(filepath.Join(t.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("there is a token named %s already: choose another name, or run `porthole token revoke %[1]s` first", name)
	}
	if err != nil {
		return "", err
	}
	token := tokenPrefix + name + "_" + rand.Text()
	_, err = file.Write(digest(token))
	return token, errors.Join(err, file.Close())
}

// Revoke makes a token useless at once.
func (t Tokens) Revoke(name string) error {
	name, err := cleanName(name)
	if err != nil {
		return err
	}
	err = os.Remove(filepath.Join(t.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no token named %s: `porthole token list` shows the names", name)
	}
	return err
}

// Names lists the tokens in order.
func (t Tokens) Names() ([]string, error) {
	files, err := os.ReadDir(t.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	names := []string{}
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names, err
}

// verify returns the name of a token that is in force.
func (t Tokens) verify(token string) (name string, ok bool) {
	name, _, _ = strings.Cut(strings.TrimPrefix(token, tokenPrefix), "_")
	if !tokenName.MatchString(name) {
		return "", false
	}
	kept, err := os.ReadFile(filepath.Join(t.dir, name))
	return name, err == nil && subtle.ConstantTimeCompare(kept, digest(token)) == 1
}

func cleanName(name string) (string, error) {
	clean := strings.ToLower(strings.TrimSpace(name))
	if !tokenName.MatchString(clean) {
		return "", errors.New("a token's name has up to 40 letters, digits, dots and hyphens, such as ci-runner")
	}
	return clean, nil
}

// A token has 128 random bits, so a fast hash is enough. The first word is the format's version.
func digest(token string) []byte {
	return fmt.Appendf(nil, "v1 sha256 %x\n", sha256.Sum256([]byte(token)))
}
