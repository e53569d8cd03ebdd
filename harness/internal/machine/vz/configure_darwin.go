//go:build cgo

package vz

import (
	"errors"
	"os"

	apple "github.com/Code-Hex/vz/v3"
)

func hostLimits() limits {
	return limits{
		CPUs:        apple.VirtualMachineConfigurationMaximumAllowedCPUCount(),
		MemoryBytes: apple.VirtualMachineConfigurationMaximumAllowedMemorySize(),
	}
}

// configure translates the description, and decides nothing. The files must outlive the machine.
func (d description) configure(card, consoleIn, consoleOut *os.File) (*apple.VirtualMachineConfiguration, error) {
	loader, err := apple.NewLinuxBootLoader(d.Kernel, apple.WithInitrd(d.Initrd), apple.WithCommandLine(d.CommandLine))
	if err != nil {
		return nil, err
	}
	config, err := apple.NewVirtualMachineConfiguration(loader, d.CPUs, d.MemoryBytes)
	if err != nil {
		return nil, err
	}
	err = errors.Join(d.addDisk(config), d.addCard(config, card), d.addShares(config),
		addConsole(config, consoleIn, consoleOut), addVsock(config), addEntropy(config))
	if err != nil {
		return nil, err
	}
	_, err = config.Validate()
	return config, err
}

func (d description) addDisk(config *apple.VirtualMachineConfiguration) error {
	caching := apple.DiskImageCachingModeAutomatic
	if d.Disk.Cached {
		caching = apple.DiskImageCachingModeCached
	}
	image, err := apple.NewDiskImageStorageDeviceAttachmentWithCacheAndSync(d.Disk.Path, d.Disk.ReadOnly, caching, apple.DiskImageSynchronizationModeFsync)
	if err != nil {
		return err
	}
	device, err := apple.NewVirtioBlockDeviceConfiguration(image)
	if err != nil {
		return err
	}
	config.SetStorageDevicesVirtualMachineConfiguration([]apple.StorageDeviceConfiguration{device})
	return nil
}

func (d description) addCard(config *apple.VirtualMachineConfiguration, socket *os.File) error {
	attachment, err := apple.NewFileHandleNetworkDeviceAttachment(socket)
	if err != nil {
		return err
	}
	if err := attachment.SetMaximumTransmissionUnit(d.MTU); err != nil {
		return err
	}
	device, err1 := apple.NewVirtioNetworkDeviceConfiguration(attachment)
	address, err2 := apple.NewMACAddress(d.MAC)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	device.SetMACAddress(address)
	config.SetNetworkDevicesVirtualMachineConfiguration([]*apple.VirtioNetworkDeviceConfiguration{device})
	return nil
}

func (d description) addShares(config *apple.VirtualMachineConfiguration) error {
	var devices []apple.DirectorySharingDeviceConfiguration
	for _, s := range d.Shares {
		folder, err := apple.NewSharedDirectory(s.Path, s.ReadOnly)
		if err != nil {
			return err
		}
		content, err1 := apple.NewSingleDirectoryShare(folder)
		device, err2 := apple.NewVirtioFileSystemDeviceConfiguration(s.Tag)
		if err := errors.Join(err1, err2); err != nil {
			return err
		}
		device.SetDirectoryShare(content)
		devices = append(devices, device)
	}
	config.SetDirectorySharingDevicesVirtualMachineConfiguration(devices)
	return nil
}

func addConsole(config *apple.VirtualMachineConfiguration, in, out *os.File) error {
	attachment, err := apple.NewFileHandleSerialPortAttachment(in, out)
	if err != nil {
		return err
	}
	port, err := apple.NewVirtioConsoleDeviceSerialPortConfiguration(attachment)
	if err != nil {
		return err
	}
	config.SetSerialPortsVirtualMachineConfiguration([]*apple.VirtioConsoleDeviceSerialPortConfiguration{port})
	return nil
}

func addVsock(config *apple.VirtualMachineConfiguration) error {
	device, err := apple.NewVirtioSocketDeviceConfiguration()
	if err != nil {
		return err
	}
	config.SetSocketDevicesVirtualMachineConfiguration([]apple.SocketDeviceConfiguration{device})
	return nil
}

func addEntropy(config *apple.VirtualMachineConfiguration) error {
	device, err := apple.NewVirtioEntropyDeviceConfiguration()
	if err != nil {
		return err
	}
	config.SetEntropyDevicesVirtualMachineConfiguration([]*apple.VirtioEntropyDeviceConfiguration{device})
	return nil
}
