package guest

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// scheduleInBatches keeps a thread of the agent, or of what it starts, from
// interrupting the thread that woke it. Their share of the processor stays the same.
//
// One request is dozens of small messages between Chromium's threads and the agent.
// On busy cores each would cost two context switches: a third of all the work
// of loading many modules. This way a thread finds several waiting when its turn comes.
func scheduleInBatches() {
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if attributes, err := unix.SchedGetAttr(id, 0); err == nil && attributes.Policy == unix.SCHED_NORMAL {
			attributes.Policy = unix.SCHED_BATCH
			_ = unix.SchedSetAttr(id, attributes, 0) // A refusal only costs time.
		}
	}
}
