package guest

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// directly reads and writes a socket or a pipe that never blocks without telling Go's scheduler,
// and returns anything else as it is. Told of a system call, an idle scheduler wakes its monitor
// thread, which then polls every 20 µs: a quarter of the cost of passing small messages along.
func directly(conn io.ReadWriter) io.ReadWriter {
	switch conn.(type) {
	case *net.TCPConn, *net.UnixConn, *os.File: // A type that embeds one may have a Read of its own.
		if raw, err := conn.(syscall.Conn).SyscallConn(); err == nil && neverBlocks(raw) {
			return direct{raw}
		}
	}
	return conn
}

func neverBlocks(raw syscall.RawConn) (never bool) {
	_ = raw.Control(func(fd uintptr) { // It fails on a closed file, as reading will.
		flags, err := unix.FcntlInt(fd, unix.F_GETFL, 0)
		never = err == nil && flags&unix.O_NONBLOCK != 0
	})
	return never
}

type direct struct{ raw syscall.RawConn }

func (d direct) Read(p []byte) (int, error) {
	n, err := move(d.raw.Read, unix.SYS_READ, p)
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (d direct) Write(p []byte) (sent int, err error) {
	for sent < len(p) && err == nil {
		var n int
		n, err = move(d.raw.Write, unix.SYS_WRITE, p[sent:])
		sent += n
	}
	return sent, err
}

// move leaves the waiting, and with it deadlines and closing, to whenReady.
func move(whenReady func(try func(fd uintptr) (done bool)) error, call uintptr, p []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	err := whenReady(func(fd uintptr) bool {
		for errno = unix.EINTR; errno == unix.EINTR; {
			n, _, errno = unix.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
		}
		return errno != unix.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, errno
	}
	return int(n), nil
}
