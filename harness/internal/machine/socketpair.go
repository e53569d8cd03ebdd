package machine

import (
	"errors"
	"net"
	"os"
	"syscall"
)

// SocketPair returns the two ends of a new unix socket of the given type: ours, and one to hand to a
// sandbox or a hypervisor.
func SocketPair(kind int) (ours *net.UnixConn, theirs *os.File, err error) {
	// macOS cannot create the pair close-on-exec, so no process may start in between.
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, kind, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	file, theirs := os.NewFile(uintptr(pair[0]), "machine"), os.NewFile(uintptr(pair[1]), "harness")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn.(*net.UnixConn), theirs, nil
}
