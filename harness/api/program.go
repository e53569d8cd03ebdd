package api

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// FindProgram returns another of Porthole's programs: the one beside this executable, else the one on PATH.
func FindProgram(name string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", err
	}
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is neither beside %s nor on PATH: install a package of Porthole, or run `make build` in a clone", name, self)
}
