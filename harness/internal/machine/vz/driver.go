// Package vz is the driver for macOS 13 and later, on Apple's Virtualization framework.
package vz

import "porthole/harness/internal/machine/vm"

// Name is the driver's name.
const Name = "vz"

// Driver starts VMs. The program must be signed with the entitlement com.apple.security.virtualization.
type Driver struct{ vm.Config }

// Name implements machine.Driver.
func (Driver) Name() string { return Name }
