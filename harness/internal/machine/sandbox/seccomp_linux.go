package sandbox

import (
	"encoding/binary"
	"errors"
	"os"
	"runtime"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Offsets in the kernel's struct seccomp_data, on a little-endian CPU.
const (
	callOffset     = 0
	archOffset     = 4
	firstArgOffset = 16
)

func auditArch() uint32 {
	if runtime.GOARCH == "arm64" {
		return unix.AUDIT_ARCH_AARCH64
	}
	return unix.AUDIT_ARCH_X86_64
}

// systemCallFilter closes the ways to the host that no namespace does: socket
// families such as vsock and Bluetooth, the user's kernel keyrings, and
// io_uring, which makes sockets without a system call.
func systemCallFilter() []bpf.Instruction {
	allow := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	absent := bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
	var filter []bpf.Instruction
	load := func(offset uint32) { filter = append(filter, bpf.LoadAbsolute{Off: offset, Size: 4}) }
	when := func(test bpf.JumpTest, value uint32, verdict bpf.RetConstant) {
		filter = append(filter, bpf.JumpIf{Cond: test, Val: value, SkipFalse: 1}, verdict)
	}

	// Another ABI would have other numbers for the same calls.
	const x32Calls = 0x40000000
	load(archOffset)
	when(bpf.JumpNotEqual, auditArch(), absent)
	load(callOffset)
	when(bpf.JumpGreaterOrEqual, x32Calls, absent)

	for _, call := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP} {
		when(bpf.JumpEqual, call, absent)
	}
	when(bpf.JumpNotEqual, unix.SYS_SOCKET, allow)
	load(firstArgOffset)
	for _, family := range []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK, unix.AF_PACKET} {
		when(bpf.JumpEqual, family, allow)
	}
	return append(filter, bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EAFNOSUPPORT)})
}

// openSystemCallFilter returns a pipe that holds the filter, as bubblewrap reads it.
func openSystemCallFilter() (*os.File, error) {
	program, err := bpf.Assemble(systemCallFilter())
	if err != nil {
		return nil, err
	}
	filter, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	return filter, errors.Join(binary.Write(in, binary.NativeEndian, program), in.Close())
}
