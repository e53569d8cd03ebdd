package workmachine

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"

	"porthole/harness/internal/farend"
	"porthole/images/guest"
)

// Dial implements [farend.FarEnd]. It starts no machine.
func (s *Shared) Dial(ctx context.Context, port int) (net.Conn, error) {
	r := s.current.Load()
	if r == nil {
		return nil, errors.New("the workspace machine is not running: start the server with `porthole run`")
	}
	return r.Guest.Dial(ctx, port)
}

// Addresses implements [farend.FarEnd]. The machine has none but its LAN IP.
func (*Shared) Addresses() []netip.Addr { return nil }

// Terminal implements [farend.FarEnd].
func (s *Shared) Terminal(ctx context.Context, size farend.Size) (farend.Terminal, error) {
	conn, err := s.Exec(ctx, guest.Program{
		Env:      []string{"TERM=xterm-256color", "COLORTERM=truecolor"},
		Terminal: new(guest.Size(size)),
	})
	if err != nil {
		return nil, err
	}
	shell := guest.NewProcess(conn)
	screen, output := io.Pipe()
	go func() {
		_, err := shell.Wait(output, output)
		_ = output.CloseWithError(err)
	}()
	return terminal{shell, screen}, nil
}

type terminal struct {
	*guest.Process
	screen *io.PipeReader
}

func (t terminal) Read(p []byte) (int, error)    { return t.screen.Read(p) }
func (t terminal) Resize(size farend.Size) error { return t.Process.Resize(guest.Size(size)) }
func (t terminal) Close() error                  { return errors.Join(t.screen.Close(), t.Process.Close()) }
