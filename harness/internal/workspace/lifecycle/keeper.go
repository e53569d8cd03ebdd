package lifecycle

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrClosed is the answer of a keeper that has been closed.
var ErrClosed = errors.New("Porthole is shutting down. Call again to start it anew.")

// Browser is what a keeper keeps.
type Browser interface {
	Suspend(ctx context.Context) error
	Resume(ctx context.Context) error
	// Busy reports work that goes on without a call, such as a download.
	Busy() bool
	// Done is closed when the browser has died.
	Done() <-chan struct{}
	// End destroys the browser, suspended or not, and waits until it is gone.
	End(cause Cause)
}

// Keeper runs the lifecycle of one browser after another. At most one change of
// phase is under way at a time, and none runs under the lock.
type Keeper[B Browser] struct {
	start   func(context.Context) (B, error)
	changed func()
	life    context.Context
	cancel  context.CancelFunc

	mu      sync.Mutex
	state   state
	timings Timings
	browser B
	change  *change
	timer   *time.Timer
	retire  context.CancelFunc // stops watching the browser
}

type change struct {
	done chan struct{}
	err  error // of a start
}

// New returns a keeper with no browser. It calls changed after each change of phase.
func New[B Browser](start func(context.Context) (B, error), timings Timings, changed func()) *Keeper[B] {
	k := &Keeper[B]{start: start, timings: timings, changed: changed}
	k.life, k.cancel = context.WithCancel(context.Background())
	k.timer = time.AfterFunc(time.Hour, func() { k.update(func(*state) {}) })
	k.timer.Stop()
	return k
}

// Acquire starts or resumes the browser, and keeps it running until release. A
// start outlasts a caller that gives up, and serves the next one.
func (k *Keeper[B]) Acquire(ctx context.Context) (browser B, release func(), err error) {
	k.update(func(s *state) { s.holds++ })
	release = sync.OnceFunc(func() {
		k.update(func(s *state) { s.holds, s.idleSince = s.holds-1, time.Now() })
	})
	for err == nil {
		var pending *change
		if browser, pending, err = k.runningOrPending(); pending == nil {
			break
		}
		select {
		case <-pending.done:
			err = pending.err
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	if err != nil {
		release()
		return browser, nil, err
	}
	return browser, release, nil
}

func (k *Keeper[B]) runningOrPending() (browser B, pending *change, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.life.Err() != nil {
		return browser, nil, ErrClosed
	}
	if k.change == nil && k.state.phase == Absent {
		k.state.phase, k.state.doom = Starting, ""
		k.begin(k.startBrowser)
	}
	if k.change == nil && isClosed(k.browser.Done()) { // sooner than the watcher can tell
		k.state.doom = Crashed
		k.advance()
	}
	if k.change != nil {
		return browser, k.change, nil
	}
	return k.browser, nil, nil
}

// Current returns the browser without waking it. It is valid when the phase is
// Running or Suspended.
func (k *Keeper[B]) Current() (B, Phase) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.browser, k.state.phase
}

// Attend adds to the numbers of connected agents and attached shells, or with
// negative numbers takes from them.
func (k *Keeper[B]) Attend(agents, shells int) {
	k.update(func(s *state) { s.agents, s.shells = s.agents+agents, s.shells+shells })
}

// SetTimings applies to the present idle period too.
func (k *Keeper[B]) SetTimings(timings Timings) {
	k.update(func(*state) { k.timings = timings })
}

// Restart ends the browser, if there is one, and waits until it is gone. The
// next Acquire starts another.
func (k *Keeper[B]) Restart() { k.end(Restarted) }

// Close ends the browser, waits until it is gone, and refuses to start another.
func (k *Keeper[B]) Close() {
	k.cancel()
	k.end(Closed)
}

func (k *Keeper[B]) end(cause Cause) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.state.phase != Absent && k.state.doom == "" {
		k.state.doom = cause
	}
	k.advance()
	for k.change != nil && k.state.doom != "" {
		pending := k.change
		k.mu.Unlock()
		<-pending.done
		k.mu.Lock()
	}
}

func (k *Keeper[B]) update(event func(*state)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	event(&k.state)
	k.advance()
}

// advance does what the state calls for. The caller holds the lock.
func (k *Keeper[B]) advance() {
	if k.change != nil {
		return
	}
	browser, doom := k.browser, k.state.doom
	switch action, wait := k.state.next(time.Now(), k.timings); action {
	case resume:
		k.begin(func() func() error { return k.shift(browser.Resume, Running) })
	case suspend:
		k.begin(k.unlessBusy(browser, func() func() error { return k.shift(browser.Suspend, Suspended) }))
	case tearDown:
		if doom == "" {
			k.begin(k.unlessBusy(browser, func() func() error { return k.endBrowser(browser, Idle) }))
		} else {
			k.begin(func() func() error { return k.endBrowser(browser, doom) })
		}
	case rest:
		if wait > 0 {
			k.timer.Reset(wait)
		} else {
			k.timer.Stop()
		}
	}
}

// A step does slow work without the lock, and returns what to record under it.
type step func() (record func() error)

func (k *Keeper[B]) begin(work step) {
	pending := &change{done: make(chan struct{})}
	k.change = pending
	go func() {
		record := work()
		k.update(func(*state) { pending.err, k.change = record(), nil })
		close(pending.done)
		k.changed()
	}()
}

func (k *Keeper[B]) startBrowser() func() error {
	k.changed()
	browser, err := k.start(k.life)
	return func() error {
		if err != nil {
			k.state.phase, k.state.doom = Absent, ""
			return err
		}
		k.browser, k.state.phase, k.state.idleSince = browser, Running, time.Now()
		var watching context.Context
		watching, k.retire = context.WithCancel(k.life)
		go k.watch(watching, browser)
		return nil
	}
}

func (k *Keeper[B]) watch(watching context.Context, browser B) {
	select {
	case <-watching.Done():
	case <-browser.Done():
		k.update(func(s *state) {
			if watching.Err() == nil && s.doom == "" {
				s.doom = Crashed
			}
		})
	}
}

func (k *Keeper[B]) unlessBusy(browser B, work step) step {
	running := k.state.phase == Running // a suspended browser cannot finish its work
	return func() func() error {
		if running && browser.Busy() {
			return func() error { k.state.idleSince = time.Now(); return nil }
		}
		return work()
	}
}

// shiftTimeout is generous because an emulated machine is slow.
const shiftTimeout = 30 * time.Second

// A browser that cannot be suspended or resumed is in no known state, so it is replaced.
func (k *Keeper[B]) shift(move func(context.Context) error, to Phase) func() error {
	ctx, cancel := context.WithTimeout(k.life, shiftTimeout)
	defer cancel()
	err := move(ctx)
	return func() error {
		k.state.phase = to
		if err != nil && k.state.doom == "" {
			k.state.doom = Crashed
		}
		return nil
	}
}

func (k *Keeper[B]) endBrowser(browser B, cause Cause) func() error {
	browser.End(cause)
	return func() error {
		k.retire()
		var none B
		k.browser, k.state.phase, k.state.doom = none, Absent, ""
		return nil
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
