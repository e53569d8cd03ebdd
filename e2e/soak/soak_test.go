//go:build soak

// Package soak_test keeps several workspaces busy for a long time, and kills their processes at random.
package soak_test

import (
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/proc"
	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

func TestMain(m *testing.M) { rig.Main(m) }
func TestSoak(t *testing.T) { rig.Run(t, "Soak") }

var (
	seed       = flag.Uint64("seed", 1, "decides the calls, the teardowns and the kills")
	scale      = flag.Float64("scale", 1, "the share of 10,000 calls, 200 browser lifetimes and 100 kills")
	workspaces = flag.Int("workspaces", 8, "how many workspaces work at once")
)

const (
	// The run has five equal stages. The first warms the harness up, and the last kills it too.
	stages = 5
	// What the heap and the connection pools may vary by, between two quiet moments.
	slackMiB, slackDescriptors = 10, 4
)

func perStage(total float64) int { return int(math.Ceil(total * *scale / stages)) }

type soak struct {
	home    *rig.Home
	client  *api.Client
	shop    *shop
	killer  *killer
	workers []*worker
}

var _ = It("answers every call, and leaves nothing behind", func(ctx SpecContext) {
	processesBefore := proc.All()
	s := newSoak()
	for _, w := range s.workers {
		w.round(ctx)
	}
	s.home.Run("stop").OK()
	filesBefore := s.files()

	var warm usage
	for stage := range stages {
		s.stage(ctx, stage == stages-1)
		if stage == 0 {
			warm = s.quietUsage(ctx)
		}
		// The last machine may still be ending, or the spare starting.
		Eventually(s.quietUsage).WithArguments(ctx).Should(And(
			HaveField("MiB", BeNumerically("<=", warm.MiB+slackMiB)),
			HaveField("Descriptors", BeNumerically("<=", warm.Descriptors+slackDescriptors))), "the harness leaks")
		fmt.Printf("stage %d of %d: %+v, harness %+v\n", stage+1, stages, s.progress(), s.quietUsage(ctx))
	}
	Expect(s.progress().Lifetimes).To(BeNumerically(">=", stages*perStage(200)))
	Expect(s.progress().Kills).To(Equal(stages * perStage(100)))

	for _, w := range s.workers {
		w.agent.Close()
	}
	s.home.Run("stop").OK()
	Eventually(proc.All).Should(HaveEach(BeElementOf(processesBefore)), "processes are left")
	Expect(s.files()).To(HaveEach(BeElementOf(filesBefore)), "files are left")
})

func newSoak() *soak {
	home := rig.NewHome()
	s := &soak{home: home, client: api.NewClient(api.Home{Dir: home.Dir, Moved: true}), shop: newShop()}
	s.killer = newKiller(s.client)
	for key, value := range map[string]string{
		"suspend_after": "1s", "teardown_after": "4s", "unattended_teardown_after": "4s", "max_browsers": strconv.Itoa(*workspaces),
	} {
		home.Run("settings", "set", key, value).OK()
	}
	for number := range *workspaces {
		s.workers = append(s.workers, newWorker(s, number))
	}
	return s
}

// stage ends with a round in which nothing is killed, so every worker must have recovered.
func (s *soak) stage(ctx SpecContext, killHarness bool) {
	calls := perStage(10_000)
	s.killer.plan(perStage(100), calls, killHarness)
	share := func(total int) int { return (total + len(s.workers) - 1) / len(s.workers) }
	s.together(func(w *worker) { w.work(ctx, share(calls), share(perStage(200))) })
	s.together(func(w *worker) {
		for extra := 0; s.killer.hasPending(); extra++ {
			Expect(extra).To(BeNumerically("<", 100), "a planned kill finds no victim")
			w.round(ctx)
		}
		w.round(ctx)
		w.round(ctx)
		Expect(w.round(ctx)).To(BeTrue(), "workspace %d has not recovered", w.number)
	})
}

func (s *soak) together(do func(*worker)) {
	var group sync.WaitGroup
	var finished atomic.Int64
	for _, w := range s.workers {
		group.Go(func() {
			defer GinkgoRecover()
			do(w)
			finished.Add(1)
		})
	}
	group.Wait()
	Expect(finished.Load()).To(BeEquivalentTo(len(s.workers)), "a worker has failed")
}

type progress struct{ Calls, FailedByKills, Lifetimes, Kills int }

func (s *soak) progress() progress {
	p := progress{Lifetimes: int(s.shop.browsers.Load()), Kills: s.killer.count()}
	for _, w := range s.workers {
		p.Calls += w.calls
		p.FailedByKills += w.failures
	}
	return p
}

type usage struct {
	MiB         float64
	Descriptors int
}

// quietUsage measures the harness once every browser has been torn down.
func (s *soak) quietUsage(ctx SpecContext) usage {
	for _, w := range s.workers {
		w.awaitTeardown()
	}
	harness, err := s.client.Harness(ctx)
	Expect(err).NotTo(HaveOccurred())
	descriptors, err := os.ReadDir(filepath.Join("/proc", strconv.Itoa(harness.PID), "fd"))
	Expect(err).NotTo(HaveOccurred())
	return usage{math.Round(proc.MiB(harness.PID)), len(descriptors)}
}

// files lists everything in the home but its logs.
func (s *soak) files() (paths []string) {
	Expect(filepath.WalkDir(s.home.Root, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})).To(Succeed())
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(filepath.Dir(path)) == "logs" })
}
