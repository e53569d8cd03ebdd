// Package pool keeps one spare machine ready, so that a claim need not wait for a boot.
package pool

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Spare is a machine that has been made ready for use.
type Spare interface {
	Pause(ctx context.Context) error
	Resume(ctx context.Context) error
	Done() <-chan struct{}
	Close() error
}

const (
	// refillDelay keeps the next spare's boot from competing for the CPU with
	// the first pages of the machine just claimed.
	refillDelay = 5 * time.Second
	// settleTime lets a browser finish the start-up work that follows its first
	// tab. Paused sooner, it would do that work when it is claimed.
	settleTime = time.Second
)

// ErrClosed is returned by Claim once the pool is closed.
var ErrClosed = errors.New("the harness is shutting down")

// Pool hands out machines that nobody has used. It is safe for concurrent use.
type Pool[T Spare] struct {
	start   func(context.Context) (T, error)
	life    context.Context
	end     context.CancelFunc
	keepers sync.WaitGroup

	mu     sync.Mutex
	spare  *slot[T]
	refill *time.Timer
}

// slot is one machine on its way from start to a claimant.
type slot[T Spare] struct {
	discard context.CancelFunc
	// wanted is closed by the claimant, which then receives from handover.
	wanted   chan struct{}
	handover chan outcome[T]
}

type outcome[T Spare] struct {
	machine T
	err     error
	// stale marks a failure that came about before the claim, so that a
	// new machine is worth trying.
	stale bool
}

// New returns an empty pool. The machine that start returns must outlive its context.
func New[T Spare](start func(context.Context) (T, error)) *Pool[T] {
	life, end := context.WithCancel(context.Background())
	return &Pool[T]{start: start, life: life, end: end}
}

// Warm starts a spare in the background, unless there is one or one is due.
func (p *Pool[T]) Warm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare == nil && p.refill == nil && p.life.Err() == nil {
		p.spare = p.newSlot()
	}
}

// Claim returns a running machine that nobody has used. Closing it destroys it.
// A new spare is started a little later.
func (p *Pool[T]) Claim(ctx context.Context) (T, error) {
	var none T
	for {
		taken := p.take()
		if taken == nil {
			return none, ErrClosed
		}
		close(taken.wanted)
		select {
		case got := <-taken.handover:
			if got.stale {
				continue
			}
			if got.err == nil {
				p.refillLater()
			}
			return got.machine, got.err
		case <-ctx.Done():
			p.putBack(taken)
			return none, context.Cause(ctx)
		case <-p.life.Done():
			return none, ErrClosed
		}
	}
}

// Drain destroys the spare, if any. The pool can be warmed again.
func (p *Pool[T]) Drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refill != nil {
		p.refill.Stop()
		p.refill = nil
	}
	if p.spare != nil {
		p.spare.discard()
		p.spare = nil
	}
}

// Close destroys every unclaimed machine, and waits until they are gone.
func (p *Pool[T]) Close() error {
	p.end()
	p.Drain()
	p.keepers.Wait()
	return nil
}

func (p *Pool[T]) take() *slot[T] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return nil
	}
	taken := p.spare
	p.spare = nil
	if taken == nil {
		taken = p.newSlot()
	}
	return taken
}

// putBack makes a spare of the machine whose claimant gave up, so that a boot
// that takes longer than one call is not begun again by the next.
func (p *Pool[T]) putBack(abandoned *slot[T]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare != nil || p.life.Err() != nil {
		abandoned.discard()
		return
	}
	p.spare = p.keep(func(ctx context.Context) (T, error) {
		defer abandoned.discard()
		select {
		case got := <-abandoned.handover:
			return got.machine, got.err
		case <-ctx.Done():
			var none T
			return none, ctx.Err()
		}
	})
}

func (p *Pool[T]) refillLater() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refill != nil {
		return
	}
	var due *time.Timer
	due = time.AfterFunc(refillDelay, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.refill != due {
			return
		}
		p.refill = nil
		if p.spare == nil && p.life.Err() == nil {
			p.spare = p.newSlot()
		}
	})
	p.refill = due
}

func (p *Pool[T]) newSlot() *slot[T] { return p.keep(p.start) }

// keep starts a machine, and looks after it until it is handed over or discarded.
func (p *Pool[T]) keep(start func(context.Context) (T, error)) *slot[T] {
	ctx, discard := context.WithCancel(p.life)
	s := &slot[T]{discard: discard, wanted: make(chan struct{}), handover: make(chan outcome[T])}
	p.keepers.Go(func() {
		defer discard()
		got := s.prepare(ctx, start)
		if got.stale && p.forget(s) {
			return
		}
		select {
		case s.handover <- got:
		case <-ctx.Done():
			if got.err == nil {
				_ = got.machine.Close()
			}
		}
	})
	return s
}

// forget removes s if it is still the spare, which means that nobody waits for it.
func (p *Pool[T]) forget(s *slot[T]) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare != s {
		return false
	}
	p.spare = nil
	return true
}

// prepare returns once the machine is wanted and running, or has failed.
func (s *slot[T]) prepare(ctx context.Context, start func(context.Context) (T, error)) outcome[T] {
	machine, err := start(ctx)
	select {
	case <-s.wanted:
		return outcome[T]{machine: machine, err: err}
	default:
	}
	if err != nil {
		// The cause may be mended by the time of a claim.
		return outcome[T]{err: err, stale: true}
	}
	if err := s.rest(ctx, machine); err != nil {
		return outcome[T]{err: errors.Join(err, machine.Close()), stale: true}
	}
	return outcome[T]{machine: machine}
}

// rest keeps the machine paused until it is wanted.
func (s *slot[T]) rest(ctx context.Context, machine T) error {
	settled := time.After(settleTime)
	for paused := false; ; paused = true {
		select {
		case <-settled:
			if err := machine.Pause(ctx); err != nil {
				return err
			}
		case <-s.wanted:
			if paused {
				return machine.Resume(ctx)
			}
			return nil
		case <-machine.Done():
			return errors.New("the spare machine ended")
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
