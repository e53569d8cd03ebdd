//go:build !darwin || !cgo

package vz

import (
	"context"
	"errors"

	"porthole/harness/internal/machine"
)

// Check says why this build cannot run the driver.
func (Driver) Check() error {
	return errors.New("the vz driver needs macOS, and a porthole that was built there with `make build`")
}

// Start fails as Check does.
func (d Driver) Start(context.Context, machine.Spec) (machine.Machine, error) { return nil, d.Check() }
