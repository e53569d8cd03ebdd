package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

const (
	harnessLock = "harness.lock" // held by the harness for its whole life
	startLock   = "start.lock"   // held by the client that is starting one

	lockPoll = 5 * time.Millisecond
)

// Own makes the caller the home's only harness until it closes the result. It
// waits for one that is shutting down, and fails if one is serving.
func (h Home) Own(ctx context.Context) (io.Closer, error) {
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	lock := flock.New(h.lockPath(harnessLock))
	for {
		locked, err := lock.TryLock()
		if locked {
			_ = os.WriteFile(lock.Path(), []byte(strconv.Itoa(os.Getpid())), 0o600) // only an error's advice needs it
		}
		if locked || err != nil {
			return lock, err
		}
		switch other, err := NewClient(h).Harness(ctx); {
		case err == nil:
			return nil, fmt.Errorf("a harness (pid %d) is already running in %s: run `porthole stop` first", other.PID, h.Dir)
		case errors.Is(err, ErrFrozen):
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, h.frozen()
		case <-time.After(lockPoll):
		}
	}
}

func (h Home) lock(ctx context.Context, name string) (io.Closer, error) {
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	lock := flock.New(h.lockPath(name))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("waiting for %s: %w", lock.Path(), err)
	}
	return lock, nil
}

func (h Home) lockPath(name string) string { return filepath.Join(h.RunDir(), name) }
