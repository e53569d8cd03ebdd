package vz

import (
	"net"

	"porthole/harness/internal/machine/vm"
	"porthole/images/guest"
)

// description holds every value that the framework is given. It is free of the framework, so that
// the decisions are tested on any system.
type description struct {
	Kernel, Initrd, CommandLine string
	CPUs                        uint
	MemoryBytes                 uint64
	Disk                        disk
	MAC                         net.HardwareAddr
	MTU                         int
	Shares                      []share
}

type disk struct {
	Path     string
	ReadOnly bool
	// Cached is needed on Apple silicon, where Linux guests read corrupt data in the other modes.
	Cached bool
}

type share struct {
	Tag, Path string
	ReadOnly  bool
}

// limits are the most that the framework allows on this Mac.
type limits struct {
	CPUs        uint
	MemoryBytes uint64
}

func describe(plan vm.Plan, most limits) description {
	const mebibyte = 1 << 20
	d := description{
		Kernel:      plan.Kernel,
		Initrd:      plan.Initrd,
		CommandLine: vm.CommandLine(guest.VsockLink),
		CPUs:        min(uint(plan.CPUs), most.CPUs),
		// The framework takes whole mebibytes only.
		MemoryBytes: min(uint64(plan.MemoryMiB), most.MemoryBytes/mebibyte) * mebibyte,
		Disk:        disk{Path: plan.Root, ReadOnly: true, Cached: true},
		MAC:         plan.Role.MAC(),
		MTU:         guest.MaxMTU,
	}
	for i, s := range plan.Shares {
		d.Shares = append(d.Shares, share{Tag: vm.Tag(i), Path: s.Host, ReadOnly: s.ReadOnly})
	}
	return d
}
