package guest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// One request is dozens of small messages between Chromium's threads and the
// agent. If each interrupts its sender, context switches are a third of the work
// of loading many modules. Under SCHED_BATCH none does, and a thread finds several
// waiting when its turn comes.
//
// Such a thread interrupts no other program either, which on a crowded host
// doubles the time of a click. So a VM's browser always runs in batches, and a
// sandbox's only while others take less than this share of the host.
const crowdedShare = 0.4

// scheduler chooses the policy of a sandbox's threads.
type scheduler struct {
	policy int
	last   processorTime
}

func (s *scheduler) start() {
	s.policy, s.last = unix.SCHED_BATCH, readProcessorTime()
	reschedule(allProcesses, s.policy)
}

func (s *scheduler) adapt() {
	now := readProcessorTime()
	if policy := policyFor(s.last, now); policy != s.policy {
		s.policy = policy
		reschedule(allProcesses, policy)
	}
	s.last = now
}

// processorTime counts clock ticks: all of the host's, its idle ones, and the sandbox's own.
type processorTime struct{ all, idle, own int64 }

func policyFor(before, after processorTime) int {
	all := after.all - before.all
	others := all - (after.idle - before.idle) - (after.own - before.own)
	if float64(others) > crowdedShare*float64(all) {
		return unix.SCHED_NORMAL
	}
	return unix.SCHED_BATCH
}

// The fields are those of proc_stat(5) and proc_pid_stat(5).
func readProcessorTime() (ticks processorTime) {
	host, _ := os.ReadFile("/proc/stat")
	ticks.all, ticks.idle = sumOfFields(string(host), 1, 8), sumOfFields(string(host), 4, 6)
	for _, pid := range processIDs() {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		afterName := string(stat[strings.LastIndexByte(string(stat), ')')+1:])
		ticks.own += sumOfFields(afterName, 11, 15)
	}
	return ticks
}

func sumOfFields(text string, from, to int) (sum int64) {
	line, _, _ := strings.Cut(text, "\n")
	if fields := strings.Fields(line); len(fields) >= to {
		for _, field := range fields[from:to] {
			ticks, _ := strconv.ParseInt(field, 10, 64)
			sum += ticks
		}
	}
	return sum
}

// Patterns for reschedule. What the processes start inherits their policy.
const (
	allProcesses = "[0-9]*"
	thisProcess  = "self"
)

// reschedule moves threads between the two policies, and leaves their priority alone.
func reschedule(processes string, policy int) {
	threads, _ := filepath.Glob("/proc/" + processes + "/task/*")
	for _, thread := range threads {
		id, _ := strconv.Atoi(filepath.Base(thread))
		if was, err := unix.SchedGetAttr(id, 0); err == nil && (was.Policy == unix.SCHED_NORMAL || was.Policy == unix.SCHED_BATCH) {
			// A refusal only costs time.
			_, _, _ = unix.Syscall(unix.SYS_SCHED_SETSCHEDULER, uintptr(id), uintptr(policy), uintptr(unsafe.Pointer(new(int32))))
		}
	}
}
