package drivers

import (
	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/sandbox"
)

// Isolation completes the sentence "each browser has".
func Isolation(driver machine.Driver) string {
	if driver.Name() == sandbox.Name {
		return "namespaces of its own, but shares the host's kernel"
	}
	return "a virtual machine with a kernel of its own"
}
