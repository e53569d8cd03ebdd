package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

const bootTime = 2 * time.Second

// world is a keeper of pretend browsers, with a record of what was done to them and when.
type world struct {
	*WithT
	keeper   *Keeper[*pretend]
	began    time.Time
	startErr error

	mu     sync.Mutex
	record []string
}

type pretend struct {
	world     *world
	done      chan struct{}
	busy      atomic.Bool
	running   atomic.Bool
	resumeErr error
}

func (w *world) note(event string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.record = append(w.record, fmt.Sprint(time.Since(w.began), " ", event))
}

func (w *world) after(wait time.Duration) []string {
	time.Sleep(wait)
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	record := w.record
	w.record = nil
	return record
}

func (w *world) start(ctx context.Context) (*pretend, error) {
	select {
	case <-time.After(bootTime):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if w.startErr != nil {
		return nil, w.startErr
	}
	w.began = time.Now()
	w.note("start")
	browser := &pretend{world: w, done: make(chan struct{})}
	browser.running.Store(true)
	return browser, nil
}

func (w *world) acquire() (*pretend, func()) {
	browser, release, err := w.keeper.Acquire(context.Background())
	w.Expect(err).NotTo(HaveOccurred())
	return browser, release
}

func (w *world) call() *pretend {
	browser, release := w.acquire()
	release()
	return browser
}

func (p *pretend) Suspend(context.Context) error {
	p.running.Store(false)
	p.world.note("suspend")
	return nil
}

func (p *pretend) Resume(context.Context) error {
	p.world.note("resume")
	p.running.Store(true)
	return p.resumeErr
}

func (p *pretend) End(cause Cause) {
	p.running.Store(false)
	p.world.note("end " + string(cause))
}

func (p *pretend) Busy() bool            { return p.busy.Load() }
func (p *pretend) Done() <-chan struct{} { return p.done }

func story(t *testing.T, name string, tell func(*world)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := &world{WithT: NewWithT(t)}
			w.keeper = New(w.start, Timings{Suspend: 10 * time.Second, Teardown: 5 * time.Minute, UnattendedTeardown: time.Hour}, func() {})
			defer w.keeper.Close()
			tell(w)
		})
	})
}

func TestIdleTable(t *testing.T) {
	const day = 24 * time.Hour
	story(t, "nothing starts unasked", func(w *world) {
		w.keeper.Attend(1, 1)
		w.Expect(w.after(day)).To(BeEmpty())
	})
	story(t, "suspends at 10 s and tears down at 5 min", func(w *world) {
		w.call()
		w.Expect(w.after(day)).To(HaveExactElements("0s start", "10s suspend", "5m0s end idle"))
	})
	story(t, "a call resumes the same browser and starts the clock again", func(w *world) {
		first := w.call()
		w.after(time.Minute)
		w.Expect(w.call()).To(BeIdenticalTo(first))
		w.Expect(w.after(day)).To(HaveExactElements("1m0s resume", "1m10s suspend", "6m0s end idle"))
	})
	story(t, "a long call or a visible pane holds it", func(w *world) {
		_, release := w.acquire()
		w.call()
		w.Expect(w.after(day)).To(HaveExactElements("0s start"))
		release()
		release()
		w.Expect(w.after(time.Minute)).To(HaveExactElements("24h0m10s suspend"))
	})
	story(t, "a download or a pick holds it", func(w *world) {
		browser := w.call()
		browser.busy.Store(true)
		w.Expect(w.after(time.Hour)).To(HaveExactElements("0s start"))
		browser.busy.Store(false)
		w.Expect(w.after(time.Hour)).To(HaveExactElements("1h0m10s suspend", "1h5m0s end idle"))
	})
	story(t, "an agent with no shell has an hour", func(w *world) {
		w.keeper.Attend(1, 0)
		w.call()
		w.Expect(w.after(day)).To(HaveExactElements("0s start", "10s suspend", "1h0m0s end idle"))
	})
	story(t, "an agent with a shell has 5 min", func(w *world) {
		w.keeper.Attend(1, 1)
		w.call()
		w.Expect(w.after(day)).To(ContainElement("5m0s end idle"))
	})
	story(t, "the hour ends when the agent leaves", func(w *world) {
		w.keeper.Attend(1, 0)
		w.call()
		w.after(20 * time.Minute)
		w.keeper.Attend(-1, 0)
		w.Expect(w.after(0)).To(HaveExactElements("20m0s end idle"))
	})
	story(t, "new timings apply at once, in either order", func(w *world) {
		w.call()
		w.keeper.SetTimings(Timings{Suspend: time.Minute, Teardown: time.Second})
		w.Expect(w.after(day)).To(HaveExactElements("0s start", "1s end idle"))
	})
	story(t, "a call after a teardown gets a new browser", func(w *world) {
		first := w.call()
		w.after(day)
		w.Expect(w.call()).NotTo(BeIdenticalTo(first))
	})
}

func TestFaults(t *testing.T) {
	story(t, "a crash ends a held browser, and the next call starts another", func(w *world) {
		first, release := w.acquire()
		defer release()
		close(first.done)
		w.Expect(w.call()).NotTo(BeIdenticalTo(first))
		w.Expect(w.after(0)).To(HaveExactElements("0s start", "0s end crashed", "0s start"))
	})
	story(t, "a crash while suspended frees the machine at once", func(w *world) {
		browser := w.call()
		w.after(time.Minute)
		close(browser.done)
		w.Expect(w.after(0)).To(HaveExactElements("1m0s end crashed"))
	})
	story(t, "a browser that will not resume is replaced", func(w *world) {
		first := w.call()
		first.resumeErr = errors.New("stuck")
		w.after(time.Minute)
		w.Expect(w.call()).NotTo(BeIdenticalTo(first))
	})
	story(t, "a failed start is reported, and tried again only when asked", func(w *world) {
		w.startErr = errors.New("no Chromium")
		_, _, err := w.keeper.Acquire(context.Background())
		w.Expect(err).To(MatchError("no Chromium"))
		w.startErr = nil
		w.Expect(w.after(time.Hour)).To(BeEmpty())
		w.Expect(w.call()).NotTo(BeNil())
	})
	story(t, "a start outlasts a caller that gives up", func(w *world) {
		ctx, cancel := context.WithTimeout(context.Background(), bootTime/2)
		defer cancel()
		_, _, err := w.keeper.Acquire(ctx)
		w.Expect(err).To(MatchError(context.DeadlineExceeded))
		w.Expect(w.after(time.Hour)).To(HaveExactElements("0s start", "10s suspend", "5m0s end idle"))
	})
	story(t, "a restart takes a held browser", func(w *world) {
		_, release := w.acquire()
		defer release()
		w.keeper.Restart()
		w.Expect(w.after(time.Hour)).To(HaveExactElements("0s start", "0s end restarted"))
	})
	story(t, "a restart during a start ends that browser, and its caller gets the next", func(w *world) {
		time.AfterFunc(bootTime/2, w.keeper.Restart)
		w.call()
		w.Expect(w.after(0)).To(HaveExactElements("0s start", "0s end restarted", "0s start"))
	})
	story(t, "closing ends a start and refuses more", func(w *world) {
		time.AfterFunc(bootTime/2, w.keeper.Close)
		_, _, err := w.keeper.Acquire(context.Background())
		w.Expect(err).To(HaveOccurred())
		_, _, err = w.keeper.Acquire(context.Background())
		w.Expect(err).To(MatchError(ErrClosed))
		w.Expect(w.after(time.Hour)).To(BeEmpty())
	})
}

func TestAHeldBrowserAlwaysRuns(t *testing.T) {
	story(t, "with callers that come and go at the deadlines", func(w *world) {
		w.keeper.SetTimings(Timings{Suspend: time.Second, Teardown: 3 * time.Second})
		var callers sync.WaitGroup
		for seed := range uint64(3) {
			callers.Go(func() {
				random := rand.New(rand.NewPCG(seed, 1))
				for range 300 {
					time.Sleep(time.Duration(random.IntN(12)) * time.Second)
					browser, release := w.acquire()
					time.Sleep(time.Duration(random.IntN(2)) * time.Second)
					w.Expect(browser.running.Load()).To(BeTrue())
					release()
				}
			})
		}
		callers.Wait()
		w.Expect(w.after(0)).To(ContainElements(HaveSuffix("resume"), HaveSuffix("end idle")))
	})
}
