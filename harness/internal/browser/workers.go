package browser

import (
	"context"
	"slices"
	"time"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
)

// maxWorkers is how many of a tab's dedicated workers are waited for.
const maxWorkers = 16

// workerPing is answered once a worker has handled the messages that it already had.
type workerPing struct {
	worker *cdp.Session
	ping
}

func pingWorker(worker *cdp.Session) workerPing {
	return workerPing{worker, pingOf(worker)}
}

func (t *Tab) addWorker(worker *cdp.Session) {
	t.locked(func() {
		if len(t.workers) < maxWorkers {
			t.workers = append(t.workers, pingWorker(worker))
		}
	})
}

func (t *Tab) dropWorker(worker *cdp.Session) {
	t.locked(func() {
		t.workers = slices.DeleteFunc(t.workers, func(p workerPing) bool { return p.worker == worker })
	})
}

// pingWorkers returns a new ping for each worker that has answered its last. The others are busy with older work.
func (t *Tab) pingWorkers() (sent []workerPing) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, last := range t.workers {
		if !last.unanswered() {
			t.workers[i] = pingWorker(last.worker)
			sent = append(sent, t.workers[i])
		}
	}
	return sent
}

// awaitWorkers gives the pinged workers as long as a timer gets.
func awaitWorkers(ctx context.Context, pings []workerPing) error {
	deadline := time.Now().Add(timerLimit)
	for _, p := range pings {
		if err := page.Await(ctx, p.reply.Done(), time.Until(deadline)); err != nil {
			return err
		}
	}
	return nil
}

func anyBusy(pings []workerPing) bool {
	return slices.ContainsFunc(pings, func(p workerPing) bool { return p.unanswered() })
}

func (t *Tab) hasWorkers() (has bool) {
	t.locked(func() { has = len(t.workers) > 0 })
	return has
}
