package workspace

import (
	"context"
	"fmt"
	"sync"
	"time"

	"porthole/harness/internal/machine/sandbox"
	"porthole/harness/internal/settings"
	"porthole/harness/internal/text"
)

// seatWait covers a teardown that is under way. A longer wait would mostly
// delay the refusal.
const seatWait = 3 * time.Second

// seats counts the browsers that workspaces have, and holds them to a cap.
type seats struct {
	mu    sync.Mutex
	count int
	freed chan struct{} // closed and replaced at each leave
}

func newSeats() *seats { return &seats{freed: make(chan struct{})} }

func (s *seats) take(ctx context.Context, limit int) error {
	ctx, cancel := context.WithTimeoutCause(ctx, seatWait, fmt.Errorf(
		"Other workspaces hold all the browsers that this host allows (%s). Call again when one has been idle long enough to be torn down, "+
			"or ask a person to run: porthole settings set max_browsers %d", text.Count(limit, "browser"), limit+1))
	defer cancel()
	for {
		s.mu.Lock()
		free, freed := s.count < limit, s.freed
		if free {
			s.count++
		}
		s.mu.Unlock()
		if free {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *seats) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count--
	close(s.freed)
	s.freed = make(chan struct{})
}

func (s *seats) taken() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count
}

// MaxBrowsers returns the cap on browsers, or its default if the settings do not load.
func (m *Manager) MaxBrowsers() int {
	shared, _ := settings.LoadShared(m.Home)
	return m.maxBrowsers(shared)
}

// A browser in a sandbox takes about 400 MiB, and a VM up to its whole memory.
// The rest of each share is left for heavy pages, the spare and the user's work.
func (m *Manager) maxBrowsers(s settings.Settings) int {
	if s.MaxBrowsers > 0 {
		return s.MaxBrowsers
	}
	share := uint64(3 << 30)
	if m.Driver.Name() == sandbox.Name {
		share = 1 << 30
	}
	return int(max(2, hostMemory()/share))
}
