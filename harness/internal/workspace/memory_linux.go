package workspace

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// hostMemory returns the bytes that the host has, or its container if that has fewer.
func hostMemory() uint64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // it fails only on a bad pointer
	total := info.Totalram * uint64(info.Unit)
	content, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if limit, err := strconv.ParseUint(strings.TrimSpace(string(content)), 10, 64); err == nil {
		return min(total, limit)
	}
	return total
}
