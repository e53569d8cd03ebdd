package browser

import (
	"context"
	"fmt"
	"sync"

	"porthole/harness/internal/browser/logs"
)

// Follower reads every tab's logs from where it last left off. The zero value starts at their beginning.
type Follower struct {
	mu    sync.Mutex
	marks map[int]logs.Mark
	// of tells one browser from the next, without keeping an ended one in memory.
	of <-chan struct{}
}

type unread struct {
	tab   *Tab
	since logs.Mark
}

func (f *Follower) advance(b *Browser) (all []unread) {
	if b == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.marks
	if f.of != b.Done() {
		before = nil
	}
	f.of, f.marks = b.Done(), map[int]logs.Mark{}
	for _, t := range b.Tabs() {
		if f.marks[t.id] = t.log.Mark(); f.marks[t.id] > before[t.id] {
			all = append(all, unread{t, before[t.id]})
		}
	}
	return all
}

// Skip passes over what has been logged so far. The browser may be nil.
func (f *Follower) Skip(b *Browser) { f.advance(b) }

// Read words the new console messages and failed requests. The browser may be nil.
func (f *Follower) Read(ctx context.Context, b *Browser) (console, failures string) {
	for _, news := range f.advance(b) {
		var title string
		if len(b.Tabs()) > 1 {
			title = fmt.Sprintf("Tab %d:", news.tab.id)
		}
		if lines := news.tab.log.Messages(ctx, news.since); lines != nil {
			console = joinLines(append([]string{console, title}, lines...))
		}
		if lines := news.tab.log.Failures(news.since); lines != nil {
			failures = joinLines(append([]string{failures, title}, lines...))
		}
	}
	return console, failures
}
