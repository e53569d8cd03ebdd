package vm

import (
	"bytes"
	"strings"
	"sync/atomic"

	"porthole/images/guest"
)

// Console keeps the last words of a guest and of its hypervisor. It stops at a kernel panic, whose
// stack trace would push out the cause.
type Console struct {
	guest.Tail
	panicked atomic.Bool
}

func (c *Console) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if c.panicked.Load() {
			break
		}
		_, _ = c.Tail.Write(line)
		if bytes.HasSuffix(line, []byte("\n")) && strings.Contains(c.String(), "Kernel panic") {
			c.panicked.Store(true)
		}
	}
	return len(p), nil
}
