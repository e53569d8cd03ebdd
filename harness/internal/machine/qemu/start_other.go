//go:build !linux

package qemu

import (
	"context"

	"porthole/harness/internal/machine"
)

// Start fails as Check does.
func (d Driver) Start(context.Context, machine.Spec) (machine.Machine, error) { return nil, d.Check() }
