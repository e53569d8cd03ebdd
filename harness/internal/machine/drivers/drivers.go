// Package drivers chooses the driver that a harness runs its machines on.
package drivers

import (
	"fmt"
	"runtime"
	"strings"

	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/qemu"
	"porthole/harness/internal/machine/sandbox"
	"porthole/harness/internal/machine/vm"
	"porthole/harness/internal/machine/vz"
	"porthole/images/install"
)

// Config is what the choice depends on.
type Config struct {
	// Name is what the user asked for, or "" for the default.
	Name string
	// ImageDir is the folder of the image's store.
	ImageDir string
	// RunDir is a private folder that exists.
	RunDir string
}

// Choose returns the named driver, which never falls back: what it lacks is the error of its Start.
// The default is a VM where one runs at native speed and the image is installed, else the sandbox.
func Choose(config Config) (machine.Driver, error) {
	name := strings.ToLower(strings.TrimSpace(config.Name))
	if name == "" {
		name = byDefault(runtime.GOOS, config.checkVM)
	}
	var names []string
	for _, driver := range []machine.Driver{
		vz.Driver{Config: config.vm()},
		qemu.Driver{Config: config.vm()},
		qemu.Driver{Config: config.vm(), Emulated: true},
		sandbox.New(),
	} {
		if driver.Name() == name {
			return driver, nil
		}
		names = append(names, driver.Name())
	}
	return nil, fmt.Errorf("there is no driver %q. Set PORTHOLE_DRIVER to one of %s, or unset it", config.Name, strings.Join(names, ", "))
}

func byDefault(system string, checkVM func() error) string {
	switch {
	case system == "darwin":
		return vz.Name
	case checkVM() == nil:
		return qemu.Name
	default:
		return sandbox.Name
	}
}

// CheckHypervisor says why this computer runs no VM at native speed, with the fix.
func CheckHypervisor() error {
	if runtime.GOOS == "darwin" {
		return vz.Driver{}.Check()
	}
	return qemu.Driver{}.Check()
}

// checkVM is CheckHypervisor, and then the same for the image.
func (c Config) checkVM() error {
	if err := CheckHypervisor(); err != nil {
		return err
	}
	_, err := c.vm().Images.Current()
	return err
}

func (c Config) vm() vm.Config {
	return vm.Config{Images: install.Store{Dir: c.ImageDir}, RunDir: c.RunDir}
}
