package sandbox

import (
	"encoding/binary"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// The filter runs in an interpreter here, so none of these calls is made.
func TestSystemCallFilter(t *testing.T) {
	g := NewWithT(t)
	interpreter, err := bpf.NewVM(systemCallFilter())
	g.Expect(err).NotTo(HaveOccurred())
	allows := func(arch, call, firstArg uint32) bool {
		data := make([]byte, 64)
		for offset, word := range map[int]uint32{archOffset: arch, callOffset: call, firstArgOffset: firstArg} {
			binary.BigEndian.PutUint32(data[offset:], word) // the interpreter's byte order
		}
		verdict, err := interpreter.Run(data)
		g.Expect(err).NotTo(HaveOccurred())
		return verdict == unix.SECCOMP_RET_ALLOW
	}
	g.Expect(allows(auditArch(), unix.SYS_READ, unix.AF_VSOCK)).To(BeTrue())
	g.Expect(allows(auditArch(), unix.SYS_SOCKET, unix.AF_INET6)).To(BeTrue())
	g.Expect(allows(auditArch(), unix.SYS_SOCKET, unix.AF_VSOCK)).To(BeFalse())
	g.Expect(allows(auditArch(), unix.SYS_SOCKET|0x40000000, unix.AF_VSOCK)).To(BeFalse())
	g.Expect(allows(auditArch(), unix.SYS_KEYCTL, 0)).To(BeFalse())
	g.Expect(allows(auditArch(), unix.SYS_IO_URING_SETUP, 0)).To(BeFalse())
	g.Expect(allows(unix.AUDIT_ARCH_I386, unix.SYS_READ, 0)).To(BeFalse())
}
