package pool

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

const bootTime = 2 * time.Second

type fakeMachine struct {
	yard  *yard
	state string
	done  chan struct{}
}

func (m *fakeMachine) become(state string) error {
	m.yard.mu.Lock()
	defer m.yard.mu.Unlock()
	if m.state == "closed" {
		return errors.New("closed")
	}
	if m.state = state; state == "closed" {
		close(m.done)
	}
	return nil
}

func (m *fakeMachine) Pause(context.Context) error  { return m.become("paused") }
func (m *fakeMachine) Resume(context.Context) error { return m.become("running") }
func (m *fakeMachine) Close() error                 { return m.become("closed") }
func (m *fakeMachine) Done() <-chan struct{}        { return m.done }

// yard starts machines, and remembers them all.
type yard struct {
	mu       sync.Mutex
	machines []*fakeMachine
	failure  error
}

func (y *yard) start(ctx context.Context) (*fakeMachine, error) {
	select {
	case <-time.After(bootTime):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.failure != nil {
		return nil, y.failure
	}
	machine := &fakeMachine{yard: y, state: "running", done: make(chan struct{})}
	y.machines = append(y.machines, machine)
	return machine, nil
}

func (y *yard) fail(err error) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.failure = err
}

// after lets time pass, and returns each machine's state.
func (y *yard) after(wait time.Duration) (states []string) {
	time.Sleep(wait)
	synctest.Wait()
	y.mu.Lock()
	defer y.mu.Unlock()
	for _, machine := range y.machines {
		states = append(states, machine.state)
	}
	return states
}

func TestPool(t *testing.T) {
	type pool = *Pool[*fakeMachine]
	claimTakes := func(g Gomega, p pool) time.Duration {
		began := time.Now()
		g.Expect(p.Claim(context.Background())).Error().NotTo(HaveOccurred())
		return time.Since(began)
	}
	for name, story := range map[string]func(Gomega, *yard, pool){
		"keeps one paused spare, hands it over at once, and replaces it later": func(g Gomega, y *yard, p pool) {
			p.Warm()
			p.Warm()
			g.Expect(y.after(time.Hour)).To(HaveExactElements("paused"))
			g.Expect(claimTakes(g, p)).To(BeZero())
			p.Warm()
			g.Expect(y.after(refillDelay)).To(HaveExactElements("running"))
			g.Expect(y.after(time.Hour)).To(HaveExactElements("running", "paused"))
		},
		"joins a boot that is under way": func(g Gomega, y *yard, p pool) {
			p.Warm()
			time.Sleep(bootTime / 2)
			g.Expect(claimTakes(g, p)).To(Equal(bootTime / 2))
		},
		"gives claims at one time a machine each": func(g Gomega, y *yard, p pool) {
			p.Warm()
			claimed := make(chan *fakeMachine)
			for range 3 {
				go func() {
					machine, _ := p.Claim(context.Background())
					claimed <- machine
				}()
			}
			g.Expect(map[*fakeMachine]bool{<-claimed: true, <-claimed: true, <-claimed: true}).To(HaveLen(3))
			g.Expect(y.after(time.Hour)).To(HaveExactElements("running", "running", "running", "paused"))
		},
		"passes over a spare that died": func(g Gomega, y *yard, p pool) {
			p.Warm()
			y.after(time.Hour)
			g.Expect(y.machines[0].Close()).To(Succeed())
			g.Expect(claimTakes(g, p)).To(Equal(bootTime))
			g.Expect(y.after(0)).To(HaveExactElements("closed", "running"))
		},
		"reports a failed start, but not one whose cause was mended": func(g Gomega, y *yard, p pool) {
			y.fail(errors.New("no Chromium"))
			g.Expect(p.Claim(context.Background())).Error().To(MatchError("no Chromium"))
			p.Warm()
			y.after(time.Hour)
			y.fail(nil)
			g.Expect(claimTakes(g, p)).To(Equal(bootTime))
		},
		"keeps the boot of a claim that gave up": func(g Gomega, y *yard, p pool) {
			ctx, cancel := context.WithTimeout(context.Background(), bootTime/2)
			defer cancel()
			g.Expect(p.Claim(ctx)).Error().To(MatchError(context.DeadlineExceeded))
			g.Expect(claimTakes(g, p)).To(Equal(bootTime / 2))
			g.Expect(y.after(0)).To(HaveExactElements("running"))
		},
		"drains, and warms again": func(g Gomega, y *yard, p pool) {
			claimTakes(g, p)
			p.Drain()
			g.Expect(y.after(time.Hour)).To(HaveExactElements("running"))
			p.Warm()
			y.after(time.Hour)
			p.Drain()
			g.Expect(y.after(0)).To(HaveExactElements("running", "closed"))
		},
		"destroys only its spare when it closes": func(g Gomega, y *yard, p pool) {
			claimTakes(g, p)
			y.after(time.Hour)
			g.Expect(p.Close()).To(Succeed())
			p.Warm()
			g.Expect(y.after(time.Hour)).To(HaveExactElements("running", "closed"))
			g.Expect(p.Claim(context.Background())).Error().To(MatchError(ErrClosed))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				y := &yard{}
				p := New(y.start)
				defer p.Close()
				story(NewWithT(t), y, p)
			})
		})
	}
}
