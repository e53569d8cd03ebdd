package guest

import (
	"fmt"
	"io"
)

// ModeVM is the agent's mode as the first process of a VM. Its argument is the kind of link.
const ModeVM = "vm"

// The kinds of link. The image's init loads the kernel modules that are listed under these names.
const (
	// SerialLink is the virtio-serial port named LinkPortName. Vsock then stays inside the guest.
	SerialLink = "serial"
	// VsockLink is a connection that the agent makes to the host's LinkPort.
	VsockLink = "vsock"
)

const (
	// LinkPortName names the link among the virtio-serial ports.
	LinkPortName = "porthole.link"
	// LinkPort is the vsock port of the link.
	LinkPort = 5829
	// ToolsPort is the vsock port that the shim dials.
	ToolsPort = 5830
)

// VMSetup is what a VM learns over its link before it serves. The kernel's command line is too
// short, and too weak at quoting, for the user's paths.
type VMSetup struct {
	Role   Role
	Mounts []Mount
}

// Mount is a virtiofs share.
type Mount struct {
	Tag, Path string
	ReadOnly  bool
}

// SetUpVM waits for the agent of a booting VM, and returns once the link is ready for NewClient.
func SetUpVM(link io.ReadWriter, setup VMSetup) error {
	// The agent speaks first, because a serial port may drop what is sent before it is open.
	if err := readReply(link, nil); err != nil {
		return err
	}
	if err := writeMessage(link, setup); err != nil {
		return fmt.Errorf("the machine takes no set-up: %w", err)
	}
	return readReply(link, nil)
}
