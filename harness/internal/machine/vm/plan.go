// Package vm is what the qemu and vz drivers have in common: the machine as plain data, its boot
// files, its network card, and the part of a running VM that no hypervisor decides.
package vm

import (
	"fmt"
	"runtime"
	"strings"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
)

// Plan describes a VM. The root disk is read-only; all that the guest writes, apart from its shares,
// stays in its memory.
type Plan struct {
	machine.Spec
	Kernel, Initrd, Root string
	CPUs                 int
	MemoryMiB            int
}

// sized gives a workspace more memory, since builds and dev servers run there. A guest takes memory
// from the host only as it touches it.
func sized(spec machine.Spec) Plan {
	plan := Plan{Spec: spec, CPUs: min(runtime.NumCPU(), 4), MemoryMiB: 2048}
	if spec.Role == machine.Workspace {
		plan.MemoryMiB = 4096
	}
	return plan
}

// Tag is the name under which the guest finds the share with this index.
func Tag(share int) string { return fmt.Sprintf("share%d", share) }

// CommandLine is the kernel's. What follows "--" reaches the agent as its arguments.
// So does a bare word that the kernel does not know: give each extra setting a value.
func CommandLine(linkKind string, extra ...string) string {
	settings := append([]string{
		"console=hvc0", "quiet", "panic=-1",
		// These two save time at boot.
		"cryptomgr.notests", "rcupdate.rcu_expedited=1",
		"porthole_link=" + linkKind,
	}, extra...)
	return strings.Join(append(settings, "--", guest.Command, guest.ModeVM, linkKind), " ")
}

func (p Plan) setup() guest.VMSetup {
	setup := guest.VMSetup{Role: p.Role}
	for i, share := range p.Shares {
		setup.Mounts = append(setup.Mounts, guest.Mount{Tag: Tag(i), Path: share.Guest, ReadOnly: share.ReadOnly})
	}
	return setup
}
