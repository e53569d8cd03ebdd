// Package machine is the interface between the harness and whatever isolates a
// browser or a workspace. Drivers are in the packages beneath it, and package
// contract holds what they all promise.
package machine

import (
	"context"
	"io"

	"porthole/images/guest"
)

// Driver starts machines of one kind.
type Driver interface {
	// Name is what PORTHOLE_DRIVER calls the driver.
	Name() string
	// Start returns a new machine with the guest agent on its link. The machine
	// outlives ctx, but never the process that started it.
	Start(ctx context.Context, spec Spec) (Machine, error)
}

// Role is what a machine is for.
type Role = guest.Role

// The roles that a machine can have.
const (
	Browser   = guest.Browser
	Workspace = guest.Workspace
)

// Spec describes the machine to start.
type Spec struct {
	Role Role
	// Shares are mounted in order.
	Shares []Share
}

// Share is a folder of the host that the machine sees. The machine's user may
// write there, unless it is ReadOnly, and what it writes belongs to the host's user.
type Share struct {
	Host, Guest string
	ReadOnly    bool
}

// Machine is a running machine.
type Machine interface {
	// Link is the byte stream to the guest agent. Closing it ends pending reads and writes.
	Link() io.ReadWriteCloser
	// Frames is the machine's network card, seen from the LAN.
	Frames() Frames
	// Pause stops the machine's processes, so that they use no CPU. Pause and
	// Resume may be repeated.
	Pause(ctx context.Context) error
	// Resume lets them go on.
	Resume(ctx context.Context) error
	// Done is closed when the machine has ended, for whatever reason.
	Done() <-chan struct{}
	// Close destroys the machine, paused or not, and waits until it is gone.
	// It may be repeated.
	Close() error
}

// Frames carries one Ethernet frame a call. Their content is the guest's, and
// may be anything.
type Frames interface {
	// ReadFrame waits for a frame. A buffer of guest.MaxFrame bytes holds any.
	ReadFrame(buf []byte) (int, error)
	// WriteFrame may drop the frame, or wait while the machine is paused.
	WriteFrame(frame []byte) error
	// Close ends pending calls. It may be repeated.
	Close() error
}
