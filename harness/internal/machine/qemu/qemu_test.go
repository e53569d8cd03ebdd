package qemu

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/vm"
)

func TestTheDeviceAloneDoesNotMeanKVM(t *testing.T) {
	g := NewWithT(t)
	g.Expect(canVirtualize("amd64", "flags\t: fpu vme hypervisor vmx_lookalike\n")).To(BeFalse())
	g.Expect(canVirtualize("amd64", "flags\t: fpu vmx sse\n")).To(BeTrue())
	g.Expect(canVirtualize("amd64", "flags\t: fpu svm\n")).To(BeTrue())
	g.Expect(canVirtualize("arm64", "Features\t: fp asimd\n")).To(BeTrue())
}

func TestAPathCannotAddAnOption(t *testing.T) {
	plan := vm.Plan{Root: "/home/a,readonly=off/root.erofs"}
	NewWithT(t).Expect(arguments(plan, targetOf("amd64"), false)).
		To(ContainElement("if=none,id=root,format=raw,readonly=on,file=/home/a,,readonly=off/root.erofs"))
}

func TestOnlyEmulationHasOneProcessorAndNoMitigations(t *testing.T) {
	g := NewWithT(t)
	line := func(emulated bool) string {
		return strings.Join(arguments(vm.Plan{CPUs: 4}, targetOf("amd64"), emulated), " ")
	}
	g.Expect(line(false)).To(And(ContainSubstring("-accel kvm -cpu host -smp 4"), Not(ContainSubstring("mitigations"))))
	g.Expect(line(true)).To(And(ContainSubstring("-accel tcg -cpu Nehalem -smp 1"), ContainSubstring("mitigations=off")))
}

func TestAShareIsReadOnlyOnTheHost(t *testing.T) {
	line := strings.Join(virtiofsd{}.arguments(machine.Share{Host: "/state/meta", ReadOnly: true}), " ")
	NewWithT(t).Expect(line).To(And(ContainSubstring("--ro-bind /state/meta /share"), Not(ContainSubstring("--bind"))))
}

func TestTheMonitorSkipsEventsAndReportsRefusals(t *testing.T) {
	g := NewWithT(t)
	ours, qemu := net.Pipe()
	go func() {
		defer qemu.Close()
		orders := bufio.NewScanner(qemu)
		for _, answer := range []string{
			`{"QMP": {"capabilities": []}} {"event": "STOP"} {"return": {}}`,
			`{"error": {"class": "GenericError", "desc": "Resetting the Virtual Machine is required"}}`,
		} {
			orders.Scan()
			_, _ = io.WriteString(qemu, answer)
		}
	}()
	m := newMonitor(ours)
	g.Expect(m.execute(t.Context(), "stop")).To(Succeed())
	g.Expect(m.execute(t.Context(), "cont")).To(MatchError(ContainSubstring("refuses cont: Resetting")))
	g.Expect(m.execute(t.Context(), "cont")).To(MatchError(ContainSubstring("does not answer")))
}
