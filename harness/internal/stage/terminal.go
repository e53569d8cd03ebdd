package stage

import (
	"bytes"
	"context"
	"io"
	"sync"
	"sync/atomic"

	"porthole/harness/internal/farend"
)

// scrollback is how much output a pane that attaches is given, and how far one may fall behind.
const scrollback = 256 << 10

// Terminal is a shell that outlives the panes that show it.
type Terminal struct {
	shell farend.Terminal
	used  atomic.Bool

	mu     sync.Mutex
	recent []byte
	// dropped counts the bytes before recent.
	dropped int
	ended   bool
	// more is closed, and replaced, when there is news.
	more chan struct{}
}

func newTerminal(shell farend.Terminal, ended func()) *Terminal {
	t := &Terminal{shell: shell, more: make(chan struct{})}
	go func() {
		defer ended()
		_, _ = io.Copy(recorder{t}, shell) // A shell's end is an error of one kind or another.
		_ = shell.Close()
		t.mu.Lock()
		defer t.mu.Unlock()
		t.ended = true
		close(t.more)
	}()
	return t
}

type recorder struct{ *Terminal }

func (r recorder) Write(output []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recent = append(r.recent, output...)
	if len(r.recent) > 2*scrollback {
		cut := len(r.recent) - scrollback
		// A line's start is the likeliest place to be outside a character or an escape sequence.
		cut += bytes.IndexByte(r.recent[cut:cut+scrollback/2], '\n') + 1
		r.recent, r.dropped = bytes.Clone(r.recent[cut:]), r.dropped+cut
	}
	close(r.more)
	r.more = make(chan struct{})
	return len(output), nil
}

// Type gives the shell the person's keys.
func (t *Terminal) Type(keys []byte) error {
	t.used.Store(true)
	_, err := t.shell.Write(keys)
	return err
}

// Resize follows the pane that changed last.
func (t *Terminal) Resize(size farend.Size) error { return t.shell.Resize(size) }

// Follow sends the scrollback, even an empty one, and then all output until the
// shell ends. A follower that is too slow loses output, and holds up nobody.
func (t *Terminal) Follow(ctx context.Context, send func(output []byte) error) error {
	for position, first := 0, true; ; first = false {
		t.mu.Lock()
		output := t.recent[max(position-t.dropped, 0):]
		position = t.dropped + len(t.recent)
		more, ended := t.more, t.ended
		t.mu.Unlock()
		if first || len(output) > 0 {
			if err := send(output); err != nil {
				return err
			}
		}
		if ended {
			return nil
		}
		select {
		case <-more:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (t *Terminal) running() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.ended
}

// terminalSlot holds a workspace's one terminal.
type terminalSlot struct {
	mu      sync.Mutex
	current *Terminal
}

// Terminal returns the workspace's terminal, and starts one if the last has ended.
func (s *Stage) Terminal() (*Terminal, error) {
	slot := &s.terminal
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.current == nil || !slot.current.running() {
		shell, err := s.workspace.FarEnd().Terminal(s.life, farend.Size{Cols: 80, Rows: 24})
		if err != nil {
			return nil, err
		}
		slot.current = newTerminal(shell, s.changed)
	}
	return slot.current, nil
}

// HasTerminal reports whether a shell runs that the person has typed in, and would lose with the harness.
func (s *Stage) HasTerminal() bool {
	s.terminal.mu.Lock()
	defer s.terminal.mu.Unlock()
	return s.terminal.current != nil && s.terminal.current.used.Load() && s.terminal.current.running()
}

func (slot *terminalSlot) close() {
	slot.mu.Lock()
	defer slot.mu.Unlock()
	if slot.current != nil {
		_ = slot.current.shell.Close()
	}
}
