package page

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// Patience is how long an action waits for its element.
	Patience = 5 * time.Second
	// recheck catches what no event announces, such as a style sheet that loads late.
	recheck = 200 * time.Millisecond
)

// Signal wakes everybody who waits for something to happen in a tab.
type Signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next is closed by the next Fire. Take it before looking, so that no change is missed.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Fire wakes the waiters.
func (s *Signal) Fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Closed reports whether c is, without waiting.
func Closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// Await returns when woken is closed or after limit, and fails only when ctx ends.
func Await(ctx context.Context, woken <-chan struct{}, limit time.Duration) error {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-woken:
	case <-timer.C:
	}
	return nil
}

// obstacle is a reason that may pass if one waits.
type obstacle string

func (o obstacle) Error() string { return string(o) }

func notYet(format string, args ...any) error { return obstacle(fmt.Sprintf(format, args...)) }

// Navigated is the obstacle of a document that is going or has gone.
const Navigated = obstacle("The page is navigating.")

// IsGone reports an element or a document that is no more.
func IsGone(err error) bool { return errors.Is(err, Navigated) || errors.Is(err, errRemoved) }

func isObstacle(err error) bool {
	_, is := errors.AsType[obstacle](err)
	return is
}

// until repeats attempt at each change of the page while it meets an obstacle, and returns the last one after limit.
func (p *Page) until(ctx context.Context, limit time.Duration, attempt func() error) error {
	deadline := time.Now().Add(limit)
	for {
		changed, began := p.Changed.Next(), time.Now()
		err := attempt()
		if !isObstacle(err) || !began.Before(deadline) {
			return err
		}
		// A page that never stops changing keeps at least half of its time to itself.
		if err := Await(ctx, nil, min(time.Since(began), recheck)); err != nil {
			return err
		}
		if err := Await(ctx, changed, min(recheck, time.Until(deadline))); err != nil {
			return err
		}
	}
}
