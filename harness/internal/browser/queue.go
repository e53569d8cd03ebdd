package browser

import (
	"context"
	"sync"

	"porthole/harness/internal/browser/page"
)

// Queue lets calls go one at a time, in the order in which they joined.
type Queue struct {
	mu   sync.Mutex
	last <-chan struct{}
}

// Turn is a place in a queue.
type Turn struct {
	ahead <-chan struct{}
	// Leave lets the next call go, once those ahead have left too. It may be called again.
	Leave func()
}

// Join never blocks.
func (q *Queue) Join() Turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	ahead, left := q.last, make(chan struct{})
	q.last = left
	return Turn{ahead, sync.OnceFunc(func() {
		if ahead == nil || page.Closed(ahead) {
			close(left)
			return
		}
		go func() {
			<-ahead
			close(left)
		}()
	})}
}

// Wait returns when all those ahead have left.
func (t Turn) Wait(ctx context.Context) error {
	if t.ahead == nil {
		return nil
	}
	select {
	case <-t.ahead:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
