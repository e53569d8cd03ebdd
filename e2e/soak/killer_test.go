//go:build soak

package soak_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"syscall"

	. "github.com/onsi/ginkgo/v2"

	"porthole/e2e/internal/proc"
	"porthole/harness/api"
)

const theHarness = "the harness"

// killer ends the harness, or one of its descendants, as chosen calls begin.
type killer struct {
	client *api.Client
	random *rand.Rand

	mu      sync.Mutex
	calls   int
	pending []kill
	done    int
}

// kill names its victim by a part of its command line.
type kill struct {
	atCall int
	victim string
}

func newKiller(client *api.Client) *killer {
	return &killer{client: client, random: rand.New(rand.NewPCG(*seed, math.MaxUint64))}
}

// plan spreads kills over the next calls. The empty victim is any process of a machine.
func (k *killer) plan(kills, calls int, harnessToo bool) {
	victims := []string{"--type=renderer", "--remote-debugging-pipe", "--type=zygote", "guest", "bwrap", ""}
	for i := range kills {
		next := kill{k.calls + k.random.IntN(calls), victims[k.random.IntN(len(victims))]}
		if harnessToo && i%2 == 0 {
			next.victim = theHarness
		}
		k.pending = append(k.pending, next)
	}
	slices.SortFunc(k.pending, func(a, b kill) int { return a.atCall - b.atCall })
}

// callBegins makes the kill that is due. If it has no victim yet, it stays due.
func (k *killer) callBegins(ctx context.Context) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.calls++
	if len(k.pending) > 0 && k.pending[0].atCall <= k.calls && k.kill(ctx, k.pending[0].victim) {
		k.pending = k.pending[1:]
		k.done++
	}
}

func (k *killer) kill(ctx context.Context, victim string) bool {
	harness, err := k.client.Harness(ctx)
	if err != nil {
		return false
	}
	candidates := []int{harness.PID}
	if victim != theHarness {
		candidates = proc.Matching(proc.Descendants(harness.PID), victim)
	}
	if len(candidates) == 0 {
		return false
	}
	pid := candidates[k.random.IntN(len(candidates))]
	GinkgoWriter.Printf("killing %d (%s)\n", pid, victim)
	return syscall.Kill(pid, syscall.SIGKILL) == nil
}

func (k *killer) count() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.done
}

func (k *killer) hasPending() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.pending) > 0
}
