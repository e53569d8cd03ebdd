package guest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A sandbox has no kernel of its own to run out of memory, and an ordinary
// user may have no cgroup to give it. So the agent watches the browser itself.
const (
	maxBrowserMemory    = 4 << 30
	maxBrowserProcesses = 512
	limitsInterval      = 250 * time.Millisecond
)

// browserMemoryLimit leaves a small host half of its memory.
func browserMemoryLimit() uint64 {
	var host unix.Sysinfo_t
	if unix.Sysinfo(&host) != nil {
		return maxBrowserMemory
	}
	return min(maxBrowserMemory, host.Totalram*uint64(host.Unit)/2)
}

// spareTheHost makes the host's kernel pick the sandbox first when memory runs
// out, and keeps core dumps, which hold cookies, off the host's disk.
func spareTheHost() {
	// Both fail only where the limit in force is already stricter.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("300"), 0)
	// A limit of 1, unlike 0, also stops dumps that are piped to a program.
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{Cur: 1, Max: 1})
}

// memoryUse maps each process to its private memory, in bytes.
type memoryUse map[int]uint64

// processIDs lists the sandbox's processes, the agent among them.
func processIDs() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func readMemoryUse() memoryUse {
	use := memoryUse{}
	for _, pid := range processIDs() {
		if pid == os.Getpid() {
			continue
		}
		var size, resident, shared uint64
		statm, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "statm"))
		if _, err := fmt.Sscan(string(statm), &size, &resident, &shared); err == nil {
			use[pid] = (resident - min(shared, resident)) * uint64(os.Getpagesize())
		}
	}
	return use
}

// everyProcess is kill's name for all the processes of the sandbox but the agent.
const everyProcess = -1

// victim returns whom to kill to get within the limits, or 0. The largest
// process is as a rule the renderer of the page at fault, so other tabs live on.
func (use memoryUse) victim(memoryLimit uint64) int {
	if len(use) > maxBrowserProcesses {
		return everyProcess
	}
	var total uint64
	var largest int
	for pid, bytes := range use {
		total += bytes
		if bytes > use[largest] {
			largest = pid
		}
	}
	if total <= memoryLimit {
		return 0
	}
	return largest
}
