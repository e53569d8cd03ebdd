package workmachine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
	"porthole/vsockmcp"
)

// prepareShares readies the folders that the machine sees.
func (c Config) prepareShares() ([]machine.Share, error) {
	if err := checkShareable(c.Folder.Dir, c.Folder.Private); err != nil {
		return nil, err
	}
	shim := c.Shim()
	shim.Endpoint = shimEndpoint(c.Driver)
	program, err := shim.Generate()
	if err != nil {
		return nil, err
	}
	home, meta := filepath.Join(c.StateDir, "home"), filepath.Join(c.StateDir, "meta")
	err = errors.Join(
		os.MkdirAll(home, 0o700),
		os.MkdirAll(meta, 0o700),
		os.WriteFile(filepath.Join(meta, vsockmcp.ShimName), program, 0o700),
	)
	if err != nil {
		return nil, fmt.Errorf("prepare the workspace machine: %w", err)
	}
	if err := register(home); err != nil {
		c.Log.Warn("an agent's configuration was left as it is, and may lack the browser", "error", err)
	}
	return []machine.Share{
		{Host: home, Guest: guest.HomeDir},
		{Host: meta, Guest: guest.MetaDir, ReadOnly: true},
		{Host: c.Folder.Dir, Guest: c.Folder.Dir},
	}, nil
}

// checkShareable refuses a folder that overlaps Porthole's state. Hiding the
// state would not do: the machine could rename a folder above it, or make a
// state folder that does not exist yet.
func checkShareable(folder string, private []string) error {
	if folder == "" {
		return errors.New("there is no folder to share: go to a project's folder, or name one with --workspace")
	}
	for _, dir := range private {
		resolved, _ := filepath.EvalSymlinks(dir)
		if holds(folder, dir) || holds(folder, resolved) || holds(dir, folder) {
			return fmt.Errorf("sharing %s would share Porthole's own state in %s: "+
				"go to a project's folder, and keep PORTHOLE_HOME apart from it", folder, dir)
		}
	}
	for _, needed := range []string{guest.HomeDir, guest.MetaDir, "/usr/bin", "/etc"} {
		if inside, err := filepath.Rel(folder, needed); err == nil && filepath.IsLocal(inside) {
			return fmt.Errorf("sharing %s would hide the machine's own %s: go to a project's folder", folder, needed)
		}
	}
	return nil
}

// holds reports whether dir is path or one of its parents, however they are spelled.
func holds(dir, path string) bool {
	outer, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for ; filepath.IsAbs(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(outer, info) {
			return true
		}
		if path == "/" {
			break
		}
	}
	return false
}
