package qemu

import (
	"fmt"
	"strconv"
	"strings"

	"porthole/harness/internal/machine/vm"
	"porthole/images/guest"
)

// The descriptors that QEMU inherits. It opens no socket of its own.
const (
	linkFD = 3 + iota
	monitorFD
	cardFD
	firstShareFD
)

// target is what differs between the architectures.
type target struct {
	program, debianPackage string
	board                  string
	// emulatedCPU is the plainest model that runs Chromium: every further feature is slow in software.
	emulatedCPU string
}

func targetOf(arch string) target {
	if arch == "arm64" {
		return target{"qemu-system-aarch64", "qemu-system-arm", "virt,gic-version=max", "cortex-a72"}
	}
	return target{"qemu-system-x86_64", "qemu-system-x86", "q35,sata=off,smbus=off,vmport=off", "Nehalem"}
}

// arguments is QEMU's command line. The guest gets no device that is not named here.
func arguments(plan vm.Plan, target target, emulated bool) []string {
	accelerator, cpu, commandLine := "kvm", "host", vm.CommandLine(guest.SerialLink)
	if emulated {
		// An emulated processor does not speculate, and its timers are too uneven for the kernel's check.
		accelerator, cpu = "tcg", target.emulatedCPU
		commandLine = vm.CommandLine(guest.SerialLink, "mitigations=off", "no_timer_check=1", "tsc=reliable")
		// With more, one processor can run stale code while the kernel patches itself on another, and
		// a boot on a busy host now and then ends in a panic.
		plan.CPUs = 1
	}
	args := []string{
		"-name", "porthole-" + string(plan.Role),
		"-nodefaults", "-no-user-config", "-display", "none", "-no-reboot",
		"-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny",
		"-machine", target.board + ",memory-backend=memory", "-accel", accelerator, "-cpu", cpu,
		"-smp", strconv.Itoa(plan.CPUs), "-m", strconv.Itoa(plan.MemoryMiB),
		"-object", memory(plan),
		"-kernel", plan.Kernel, "-initrd", plan.Initrd, "-append", commandLine,
		"-drive", "if=none,id=root,format=raw,readonly=on,file=" + strings.ReplaceAll(plan.Root, ",", ",,"),
		"-device", "virtio-blk-pci,drive=root",
		"-netdev", fmt.Sprintf("socket,id=lan,fd=%d", cardFD),
		"-device", fmt.Sprintf("virtio-net-pci,netdev=lan,romfile=,mac=%s,host_mtu=%d", plan.Role.MAC(), guest.MaxMTU),
		"-device", "virtio-serial-pci,max_ports=2",
		"-chardev", "stdio,id=console,signal=off", "-device", "virtconsole,chardev=console",
		"-chardev", inherited("link", linkFD), "-device", "virtserialport,chardev=link,name=" + guest.LinkPortName,
		"-chardev", inherited("monitor", monitorFD), "-mon", "chardev=monitor,mode=control",
	}
	for i := range plan.Shares {
		args = append(args, "-chardev", inherited(vm.Tag(i), firstShareFD+i),
			"-device", fmt.Sprintf("vhost-user-fs-pci,chardev=%s,tag=%[1]s", vm.Tag(i)))
	}
	return args
}

func inherited(id string, fd int) string { return fmt.Sprintf("socket,id=%s,fd=%d", id, fd) }

// memory is shared only where virtiofsd has to map it.
func memory(plan vm.Plan) string {
	if len(plan.Shares) > 0 {
		return fmt.Sprintf("memory-backend-memfd,id=memory,size=%dM,share=on", plan.MemoryMiB)
	}
	return fmt.Sprintf("memory-backend-ram,id=memory,size=%dM", plan.MemoryMiB)
}
