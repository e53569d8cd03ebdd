// Package proc reads what Linux knows about processes. One that has ended reads as empty.
package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

func read(pid int, file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return string(content)
}

// All returns every process of this PID namespace.
func All() []int {
	var pids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// stat returns a numeric field of /proc/PID/stat, numbered as in proc(5).
func stat(pid, field int) int {
	line := read(pid, "stat")
	afterName := strings.Fields(line[strings.LastIndexByte(line, ')')+1:])
	if len(afterName) <= field-3 {
		return 0
	}
	value, _ := strconv.Atoi(afterName[field-3])
	return value
}

// Descendants returns the children of a process, theirs, and so on.
func Descendants(ancestor int) []int {
	children := map[int][]int{}
	for _, pid := range All() {
		parent := stat(pid, 4)
		children[parent] = append(children[parent], pid)
	}
	found := children[ancestor]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// Matching returns those of the processes whose command line holds the text.
func Matching(pids []int, text string) []int {
	return slices.DeleteFunc(slices.Clone(pids), func(pid int) bool { return !strings.Contains(read(pid, "cmdline"), text) })
}

func mebibytes(pid int, file, key string) float64 {
	var kibibytes float64
	_, rest, _ := strings.Cut(read(pid, file), "\n"+key+":")
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes / 1024
}

// PeakMiB returns the most memory that a process has held.
func PeakMiB(pid int) float64 { return mebibytes(pid, "status", "VmHWM") }

// MiB returns the memory that the processes hold together, with a shared page counted in proportion.
func MiB(pids ...int) float64 {
	var sum float64
	for _, pid := range pids {
		sum += mebibytes(pid, "smaps_rollup", "Pss")
	}
	return sum
}

// CPU returns how long the living threads of the processes have run.
func CPU(pids ...int) time.Duration {
	var sum time.Duration
	for _, pid := range pids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
		for _, thread := range threads {
			var ran time.Duration
			_, _ = fmt.Sscan(read(pid, "task/"+filepath.Base(thread)+"/schedstat"), &ran)
			sum += ran
		}
	}
	return sum
}
