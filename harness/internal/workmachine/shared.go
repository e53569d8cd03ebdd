// Package workmachine runs a workspace's own machine, in which `porthole run`
// starts agents, dev servers and shells.
package workmachine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"porthole/harness/internal/farend"
	"porthole/harness/internal/machine"
	"porthole/images/guest"
	"porthole/vsockmcp"
)

// Config ties a machine to its workspace.
type Config struct {
	Driver machine.Driver
	// Folder is shared with the machine, at the same path. Its Private folders never are.
	Folder farend.Folder
	// StateDir keeps the machine's home between runs.
	StateDir string
	// Shim describes the MCP server. Its Endpoint is filled in.
	Shim func() vsockmcp.Shim
	// Join puts a machine that has started on the LAN, and makes its far end known.
	Join func(machine.Frames, farend.FarEnd) (leave func())
	// ServeMCP serves one agent of the machine, until the stream or ctx ends.
	ServeMCP func(context.Context, io.ReadWriteCloser, farend.FarEnd) error
	Log      *slog.Logger
}

// Shared is one workspace's machine, which starts with the first program and
// ends with the last. It is also that machine's [farend.FarEnd].
type Shared struct {
	farend.Files
	config Config
	life   context.Context
	end    context.CancelFunc

	// turn is held to start or stop the machine, and to count its programs.
	turn    chan struct{}
	current atomic.Pointer[running]
}

// New starts nothing.
func New(config Config) *Shared {
	life, end := context.WithCancel(context.Background())
	return &Shared{Files: config.Folder, config: config, life: life, end: end, turn: make(chan struct{}, 1)}
}

// Exec starts a program, by default in the workspace's folder. The connection
// is for [guest.NewProcess], and keeps the machine running until it is closed.
func (s *Shared) Exec(ctx context.Context, program guest.Program) (io.ReadWriteCloser, error) {
	r, err := s.enter(ctx)
	if err != nil {
		return nil, err
	}
	program.Dir = cmp.Or(program.Dir, s.config.Folder.Dir)
	conn, err := r.Guest.Exec(ctx, program)
	if err != nil {
		s.leave(r)
		return nil, err
	}
	return &programConn{Conn: conn, close: sync.OnceFunc(func() {
		hangUp(conn)
		s.leave(r)
	})}, nil
}

type programConn struct {
	net.Conn
	close func()
}

func (c *programConn) Close() error {
	c.close()
	return nil
}

// hangUp gives a program time to end by itself before its machine does.
func hangUp(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(guest.HangUpGrace + time.Second))
	_ = conn.(interface{ CloseWrite() error }).CloseWrite()
	_, _ = io.Copy(io.Discard, conn)
	_ = conn.Close()
}

func (s *Shared) enter(ctx context.Context) (*running, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if s.life.Err() != nil {
		return nil, errors.New("the harness is shutting down")
	}
	r := s.current.Load()
	if r == nil || r.ended() {
		s.stop()
		var err error
		if r, err = s.start(ctx); err != nil {
			return nil, err
		}
		s.current.Store(r)
	}
	r.programs++
	return r, nil
}

func (s *Shared) leave(r *running) {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if r.programs--; r.programs == 0 && s.current.Load() == r {
		s.stop()
	}
}

func (s *Shared) stop() {
	if r := s.current.Swap(nil); r != nil {
		s.config.Log.Info("workspace machine ended", "error", r.stop())
	}
}

// Close ends the machine, whatever runs in it, and waits until it is gone.
func (s *Shared) Close() {
	s.end()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.stop()
}
