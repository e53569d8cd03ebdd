package workspace

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ID returns the ID of a workspace, from its canonical folder or its remote name.
func ID(identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%x", sum[:8])
}

// CanonicalFolder returns the one spelling by which a folder is known.
func CanonicalFolder(folder string) (string, error) {
	dir, err := filepath.Abs(folder)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return "", fmt.Errorf("the workspace %q is not a folder: give --workspace one that exists", folder)
	}
	return dir, nil
}

// A workspace that has no folder on this host is named by one of these and its host or its token's name.
const (
	remotePrefix = "ssh:"
	TokenPrefix  = "http:"
)

// IsRemote reports whether a name is that of a remote host's workspace, such as
// "ssh:me@devbox", or of a token's, such as "http:ci".
func IsRemote(name string) bool {
	return strings.HasPrefix(name, remotePrefix) || strings.HasPrefix(name, TokenPrefix)
}

// settingsCommand is how a person on this computer changes the workspace's settings.
func (w *Workspace) settingsCommand() string {
	if w.isRemote() {
		return "porthole settings --workspace " + w.Name
	}
	return "porthole settings"
}

func (w *Workspace) isRemote() bool { return w.Folder == "" && IsRemote(w.Name) }
