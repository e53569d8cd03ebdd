// Package api is the harness's control API: where it is found, its types, and
// a client. The API is HTTP with JSON bodies, on a unix socket that only its
// user can reach.
package api

import (
	"fmt"
	"os"
	"path/filepath"
)

// Home is the folder that holds a harness's state, socket and keys.
type Home struct {
	// Dir is absolute.
	Dir string
	// Moved is true when PORTHOLE_HOME named Dir. Nothing is then kept
	// elsewhere, not even in the system keyring.
	Moved bool
}

// FindHome returns PORTHOLE_HOME, or else ~/.porthole. It reads no XDG variable
// because MCP clients strip those, and would then start a second harness.
func FindHome() (Home, error) {
	if dir := os.Getenv("PORTHOLE_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return Home{Dir: dir, Moved: true}, err
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return Home{}, fmt.Errorf("%w: set PORTHOLE_HOME to a folder for Porthole's state", err)
	}
	return Home{Dir: filepath.Join(user, ".porthole")}, nil
}

// Path joins names onto the home.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{h.Dir}, names...)...)
}

// RunDir holds the socket and the locks.
func (h Home) RunDir() string { return h.Path("run") }

// Socket is where the control API listens.
func (h Home) Socket() string { return filepath.Join(h.RunDir(), "control.sock") }

// ImageDir holds the installed browser image.
func (h Home) ImageDir() string { return h.Path("image") }

// LogFile is the harness's log.
func (h Home) LogFile() string { return h.Path("logs", "harness.log") }

// Prepare creates the home and closes RunDir to other users. The home itself
// may be a folder of the user's, so its mode is left as it is.
func (h Home) Prepare() error {
	err := os.MkdirAll(h.RunDir(), 0o700)
	if err == nil {
		err = os.Chmod(h.RunDir(), 0o700)
	}
	if err != nil {
		return fmt.Errorf("%w: set PORTHOLE_HOME to a folder that you can write to", err)
	}
	return nil
}
