package farend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"porthole/harness/internal/lan"
)

// hangUpGrace is how long a shell has to save its history before it is killed.
const hangUpGrace = 2 * time.Second

// Host is the computer that this process runs on.
type Host struct {
	Files
	dir       string
	addresses func() []netip.Addr
}

// NewHost returns the far end of a folder. The file tools never enter the
// private folders, even where the folder contains them.
func NewHost(dir string, private ...string) *Host {
	return &Host{Files: Folder{Dir: dir, Private: private}, dir: dir, addresses: lan.HostAddresses()}
}

// Dial implements [FarEnd].
func (h *Host) Dial(ctx context.Context, port int) (net.Conn, error) {
	dial := func(address netip.Addr) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(address.String(), strconv.Itoa(port)))
	}
	conn, err := dial(netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	if err == nil {
		return conn, nil
	}
	// Node binds "localhost" to ::1 alone, and some servers bind one outward address.
	for _, address := range h.Addresses() {
		if conn, err := dial(address); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// Addresses implements [FarEnd].
func (h *Host) Addresses() []netip.Addr { return h.addresses() }

// Terminal implements [FarEnd].
func (h *Host) Terminal(_ context.Context, size Size) (Terminal, error) {
	life, hangUp := context.WithCancel(context.Background())
	shell := exec.CommandContext(life, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-l")
	shell.Dir = h.dir
	shell.Env = append(shell.Environ(), "TERM=xterm-256color", "COLORTERM=truecolor")
	shell.Cancel = func() error { return shell.Process.Signal(syscall.SIGHUP) }
	shell.WaitDelay = hangUpGrace
	file, err := pty.StartWithSize(shell, &pty.Winsize{Cols: size.Cols, Rows: size.Rows})
	if err != nil {
		hangUp()
		return nil, fmt.Errorf("starting %s in %s: %w", shell.Path, h.dir, err)
	}
	return &hostTerminal{file: file, end: sync.OnceValue(func() error {
		hangUp()
		err := file.Close()
		_ = shell.Wait() // its status says only that it was hung up on
		return err
	})}, nil
}

type hostTerminal struct {
	file *os.File
	end  func() error
}

func (t *hostTerminal) Read(p []byte) (int, error) {
	n, err := t.file.Read(p)
	if errors.Is(err, syscall.EIO) { // Linux's word for "the shell has gone"
		err = io.EOF
	}
	return n, err
}

func (t *hostTerminal) Resize(size Size) error {
	return pty.Setsize(t.file, &pty.Winsize{Cols: size.Cols, Rows: size.Rows})
}

func (t *hostTerminal) Close() error { return t.end() }

func (t *hostTerminal) Write(p []byte) (int, error) { return t.file.Write(p) }
