// Package sandbox is the driver for Linux without a hypervisor. A machine is a
// bubblewrap sandbox with every namespace unshared, which sees the host's /usr
// and its Chromium, read-only. It shares the host's kernel.
package sandbox

// Name is the driver's name.
const Name = "sandbox"

// Driver starts sandboxes. It looks for bubblewrap and Chromium at each start,
// so installing them takes effect at once.
type Driver struct{}

// New returns the driver.
func New() *Driver { return &Driver{} }

// Name returns Name.
func (*Driver) Name() string { return Name }
