package logs

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"porthole/harness/internal/browser/logs/sourcemap"
)

const (
	// A reply waits longer for the author's own code than for the maps of a public site.
	workspacePatience = 8 * time.Second
	briefPatience     = 500 * time.Millisecond
	// searchLimit ends a search that outlived its reply. What it finds serves the next one.
	searchLimit = 20 * time.Second

	maxCachedScripts, maxCachedScriptBytes = 32, 8 << 20
)

// place is where a message came from.
type place sourcemap.Position

// label returns "src/Cart.tsx:41".
func (p place) label(origin string) string {
	label := sourcemap.FileName(p.Source, origin) + ":" + strconv.Itoa(p.Line)
	if p.Bundled {
		return label + " as bundled"
	}
	return label
}

// unmapped returns the frame's place in the code that ran.
func (f frame) unmapped() place {
	return place{Source: f.url, Line: f.line + 1, Library: sourcemap.IsLibrary(f.url), Bundled: strings.HasPrefix(f.url, "webpack")}
}

// locator finds the places of messages, one search at a time.
type locator struct {
	log   *Log
	turn  chan struct{}
	cache atomic.Pointer[ring[*script]] // Its content belongs to whoever has the turn.
}

func newLocator(log *Log) *locator {
	l := &locator{log: log, turn: make(chan struct{}, 1)}
	l.forgetScripts()
	return l
}

func (l *locator) forgetScripts() {
	l.cache.Store(&ring[*script]{maxCount: maxCachedScripts, maxBytes: maxCachedScriptBytes})
}

// patience is how long a reply waits for the renderer and for source maps. An open dialog blocks the renderer.
func (l *Log) patience() time.Duration {
	l.mu.Lock()
	inDialog, host := l.inDialog, hostOf(l.top.origin)
	l.mu.Unlock()
	if inDialog || !l.network.IsWorkspace(host) {
		return briefPatience
	}
	return workspacePatience
}

// places returns where each message came from, as far as is known when ctx ends.
// The place of a message without a stack is empty.
func (l *Log) places(ctx context.Context, messages []*message) []place {
	l.mu.Lock()
	unknown := slices.DeleteFunc(slices.Clone(messages), func(m *message) bool { return m.place != nil || m.frames == nil })
	l.mu.Unlock()
	if len(unknown) > 0 {
		l.locator.search(ctx, unknown)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	places := make([]place, len(messages))
	for i, m := range messages {
		if m.place != nil {
			places[i] = *m.place
		} else if m.frames != nil {
			places[i] = m.frames[0].unmapped()
		}
	}
	return places
}

func (l *locator) search(ctx context.Context, messages []*message) {
	if ctx.Err() != nil {
		return
	}
	select {
	case l.turn <- struct{}{}:
	case <-ctx.Done():
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { <-l.turn }()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), searchLimit)
		defer cancel()
		scripts := newScripts(l.log, l.cache.Load())
		defer scripts.close()
		for _, m := range slices.Backward(messages) {
			found := authorsPlace(ctx, scripts, m)
			if ctx.Err() != nil {
				return
			}
			l.log.mu.Lock()
			m.place = &found
			l.log.mu.Unlock()
		}
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// authorsPlace returns the first frame in the author's code, or else the top one.
func authorsPlace(ctx context.Context, scripts *scripts, m *message) (top place) {
	for i, f := range m.frames {
		found := f.unmapped()
		if !found.Library {
			found = scripts.of(ctx, m, f).locate(f)
		}
		if !found.Library {
			return found
		}
		if i == 0 {
			top = found
		}
	}
	return top
}
