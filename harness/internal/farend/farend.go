// Package farend is the agent's side of a workspace: the ports that its dev
// servers listen on, the files in its folder, and a terminal.
package farend

import (
	"context"
	"io"
	"net"
	"net/netip"
)

// FarEnd is the host, a workspace machine or a remote host.
type FarEnd interface {
	// Dial connects to a port of the far end itself, whichever of its addresses
	// the server is bound to.
	Dial(ctx context.Context, port int) (net.Conn, error)
	// Addresses returns the far end's own addresses. It does not block.
	Addresses() []netip.Addr
	Files
	// Terminal starts the user's shell in the folder.
	Terminal(ctx context.Context, size Size) (Terminal, error)
}

// Files reaches the workspace's folder and nothing else. A path is relative to
// the folder, or absolute and inside it.
type Files interface {
	// Open opens a regular file.
	Open(ctx context.Context, path string) (io.ReadCloser, error)
	// Create writes a whole file or nothing, and makes its parents. Unless
	// overwrite is set, a file that exists gives fs.ErrExist before content is read.
	Create(ctx context.Context, path string, overwrite bool, content io.Reader) error
}

// Terminal is a shell on a pseudo-terminal. Read ends when the shell does, and
// Close ends the shell.
type Terminal interface {
	io.ReadWriteCloser
	Resize(size Size) error
}

// Size is a terminal's size in characters.
type Size struct{ Cols, Rows uint16 }

// Refusing is a far end that answers everything with Reason.
type Refusing struct{ Reason error }

// Dial implements [FarEnd].
func (r Refusing) Dial(context.Context, int) (net.Conn, error) { return nil, r.Reason }

// Addresses implements [FarEnd].
func (Refusing) Addresses() []netip.Addr { return nil }

// Open implements [Files].
func (r Refusing) Open(context.Context, string) (io.ReadCloser, error) { return nil, r.Reason }

// Create implements [Files].
func (r Refusing) Create(context.Context, string, bool, io.Reader) error { return r.Reason }

// Terminal implements [FarEnd].
func (r Refusing) Terminal(context.Context, Size) (Terminal, error) { return nil, r.Reason }
