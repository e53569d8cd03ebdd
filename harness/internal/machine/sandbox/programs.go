package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// chromiumVariable names a Chromium that is not on the PATH.
const chromiumVariable = "PORTHOLE_CHROMIUM"

const installChromium = "Install it with: sudo apt-get install chromium (on Ubuntu, whose Chromium is a snap, " +
	"install Google Chrome's .deb), or set " + chromiumVariable + " to its executable"

// FindBubblewrap returns the path of bwrap, or an error that says how to install it.
func FindBubblewrap() (string, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return "", errors.New("bubblewrap is not installed. Install it with: sudo apt-get install bubblewrap")
	}
	return path, nil
}

// FindChromium returns the path of the browser's own executable, or an error
// that says how to install it.
func FindChromium() (string, error) {
	if named := os.Getenv(chromiumVariable); named != "" {
		if path := browserBehind(named); path != "" {
			return path, nil
		}
		return "", fmt.Errorf("there is no Chromium at %s, which %s names. %s", named, chromiumVariable, installChromium)
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome-stable", "google-chrome"} {
		if path := browserBehind(name); path != "" {
			return path, nil
		}
	}
	return "", errors.New("the Chromium browser is not installed. " + installChromium)
}

// browserBehind sees through a distribution's launcher script, which is slow
// and adds the host's flags and extensions. It returns "" if there is no browser.
func browserBehind(command string) string {
	path, err := exec.LookPath(command)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil || filepath.Base(path) == "snap" {
		return ""
	}
	dir, name := filepath.Dir(path), filepath.Base(command)
	for _, candidate := range []string{
		path,
		filepath.Join(dir, "..", "lib", name, name), // Debian, Arch, Alpine
		filepath.Join(dir, name),                    // Fedora
		filepath.Join(dir, "chrome"),                // Google Chrome
	} {
		if isELF(candidate) {
			return candidate
		}
	}
	return ""
}

func isELF(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	magic := make([]byte, 4)
	_, err = io.ReadFull(file, magic)
	return err == nil && bytes.Equal(magic, []byte("\x7fELF"))
}
