// Package qemu is the driver for VMs on Linux: under KVM, or in software when named as qemu-tcg.
package qemu

import "porthole/harness/internal/machine/vm"

// The driver's names.
const (
	Name         = "qemu"
	EmulatedName = "qemu-tcg"
)

// Driver starts QEMU. It looks for QEMU and the image at each start, so installing them takes effect at once.
type Driver struct {
	vm.Config
	// Emulated runs the guest in software, which works anywhere and is 10 to 50 times slower.
	Emulated bool
}

// Name implements machine.Driver.
func (d Driver) Name() string {
	if d.Emulated {
		return EmulatedName
	}
	return Name
}
