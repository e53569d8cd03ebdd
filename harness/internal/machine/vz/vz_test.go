package vz

import (
	"net"
	"testing"

	. "github.com/onsi/gomega"

	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/vm"
	"porthole/images/guest"
)

func TestDescription(t *testing.T) {
	g := NewWithT(t)
	plan := vm.Plan{
		Spec: machine.Spec{Role: machine.Workspace, Shares: []machine.Share{
			{Host: "/Users/a/my app", Guest: "/Users/a/my app"},
			{Host: "/state/meta", Guest: guest.MetaDir, ReadOnly: true},
		}},
		Kernel: "/image/kernel", Initrd: "/run/initrd", Root: "/image/root.erofs", CPUs: 4, MemoryMiB: 4096,
	}
	d := describe(plan, limits{CPUs: 10, MemoryBytes: 16 << 30})
	g.Expect(d.CommandLine).To(MatchRegexp(`^console=hvc0 .* porthole_link=vsock -- guest-agent vm vsock$`))
	g.Expect(d).To(Equal(description{
		Kernel: "/image/kernel", Initrd: "/run/initrd", CommandLine: d.CommandLine, CPUs: 4, MemoryBytes: 4 << 30,
		Disk: disk{Path: "/image/root.erofs", ReadOnly: true, Cached: true},
		MAC:  guest.Workspace.MAC(), MTU: guest.MaxMTU,
		Shares: []share{{Tag: "share0", Path: "/Users/a/my app"}, {Tag: "share1", Path: "/state/meta", ReadOnly: true}},
	}))
	g.Expect(d.MTU).To(And(BeNumerically(">=", 1500), BeNumerically("<=", 65535)), "the framework's range")

	small := describe(plan, limits{CPUs: 2, MemoryBytes: 1<<30 + 5})
	g.Expect(small.CPUs).To(BeEquivalentTo(2))
	g.Expect(small.MemoryBytes).To(BeEquivalentTo(1 << 30))
}

// deafListener behaves as the library's does: Close has no effect on Accept.
type deafListener struct {
	net.Listener
	waiting chan net.Conn
}

func (l deafListener) Accept() (net.Conn, error) { return <-l.waiting, nil }
func (l deafListener) Close() error              { return nil }

func TestCloseEndsAccept(t *testing.T) {
	g := NewWithT(t)
	inner := deafListener{waiting: make(chan net.Conn, 1)}
	l := newListener(inner)
	conn, guestEnd := net.Pipe()
	inner.waiting <- conn
	g.Expect(l.Accept()).To(BeIdenticalTo(conn))

	go l.Close()
	g.Expect(l.Accept()).Error().To(MatchError(net.ErrClosed))
	inner.waiting <- conn
	g.Expect(guestEnd.Read(make([]byte, 1))).Error().To(MatchError("EOF"), "a late connection is closed")
}
