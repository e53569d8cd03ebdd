//go:build !linux

package sandbox

import (
	"context"
	"errors"

	"porthole/harness/internal/machine"
)

// Start fails, since namespaces are Linux's.
func (*Driver) Start(context.Context, machine.Spec) (machine.Machine, error) {
	return nil, errors.New("the sandbox driver needs Linux. Unset PORTHOLE_DRIVER to use a VM")
}
