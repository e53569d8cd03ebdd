package api

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

// maxSocketPath is the size of sun_path on macOS, the smaller of the two
// systems', less its closing NUL.
const maxSocketPath = 103

// DialUnix connects to the unix socket at path, however long the path is.
func DialUnix(ctx context.Context, path string) (net.Conn, error) {
	return withShortPath(path, func(short string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", short)
	})
}

// ListenUnix listens at path, however long it is, and replaces a socket that
// was left there. Closing the listener does not remove the file.
func ListenUnix(path string) (net.Listener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return withShortPath(path, func(short string) (net.Listener, error) {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: short, Net: "unix"})
		if err != nil {
			return nil, err
		}
		listener.SetUnlinkOnClose(false)
		return listener, nil
	})
}

// withShortPath reaches a long path through a symbolic link to its folder.
func withShortPath[T any](path string, use func(short string) (T, error)) (T, error) {
	if len(path) <= maxSocketPath {
		return use(path)
	}
	var none T
	dir, err := os.MkdirTemp("/tmp", "porthole-") // TMPDIR may be long too
	if err != nil {
		return none, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	link := filepath.Join(dir, "d")
	if err := os.Symlink(filepath.Dir(path), link); err != nil {
		return none, err
	}
	return use(filepath.Join(link, filepath.Base(path)))
}
