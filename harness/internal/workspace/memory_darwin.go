package workspace

import "golang.org/x/sys/unix"

// hostMemory returns the bytes that the host has, or 0 if it will not say.
func hostMemory() uint64 {
	total, _ := unix.SysctlUint64("hw.memsize")
	return total
}
