package qemu

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// Check says why this computer cannot run the driver, apart from a missing image.
func (d Driver) Check() error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("the %s driver needs Linux. Unset PORTHOLE_DRIVER to use this computer's own hypervisor", d.Name())
	}
	if !d.Emulated {
		if err := checkKVM(); err != nil {
			return fmt.Errorf("KVM does not work here: %w. PORTHOLE_DRIVER=sandbox needs no hypervisor, and %s emulates one, slowly", err, EmulatedName)
		}
	}
	target := targetOf(runtime.GOARCH)
	if _, err := exec.LookPath(target.program); err != nil {
		return fmt.Errorf("QEMU is not installed. Install it with: sudo apt-get install %s", target.debianPackage)
	}
	return nil
}

func checkKVM() error {
	processors, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return err
	}
	if !canVirtualize(runtime.GOARCH, string(processors)) {
		return errors.New("the processor offers no virtualization (no vmx or svm flag). Turn it on in the firmware, or turn on nested virtualization")
	}
	device, err := os.OpenFile("/dev/kvm", os.O_RDWR, 0)
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w. Run `sudo usermod -aG kvm $USER` and log in again", err)
	}
	if err != nil {
		return err
	}
	return device.Close()
}

// canVirtualize exists because /dev/kvm proves nothing on x86: some cloud hosts offer the device
// without the processor's support, and an ordinary guest then hangs.
func canVirtualize(arch, cpuinfo string) bool {
	flags := strings.Fields(cpuinfo)
	return arch != "amd64" || slices.Contains(flags, "vmx") || slices.Contains(flags, "svm")
}
