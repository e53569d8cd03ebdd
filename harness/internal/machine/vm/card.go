package vm

import (
	"errors"
	"net"
	"os"
	"syscall"
	"time"
)

// The buffer sizes that Apple recommends for a datagram network attachment. Linux caps them silently.
const (
	sendBuffer    = 1 << 20
	receiveBuffer = 4 << 20
)

// SocketPair returns the two ends of a new unix socket of the given type: ours, and one to hand to a hypervisor.
func SocketPair(kind int) (ours net.Conn, theirs *os.File, err error) {
	// macOS cannot create the pair close-on-exec, so no process may start in between.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, kind, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	for _, fd := range pair {
		syscall.CloseOnExec(fd)
		err = errors.Join(err,
			syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_SNDBUF, sendBuffer),
			syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_RCVBUF, receiveBuffer))
	}
	file, theirs := os.NewFile(uintptr(pair[0]), "hypervisor"), os.NewFile(uintptr(pair[1]), "harness")
	defer file.Close()
	if err == nil {
		ours, err = net.FileConn(file)
	}
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}

// card carries one Ethernet frame a datagram, so a guest has no length prefix to lie in.
type card struct{ conn net.Conn }

func newCard() (*card, *os.File, error) {
	ours, theirs, err := SocketPair(syscall.SOCK_DGRAM)
	return &card{ours}, theirs, err
}

func (c *card) ReadFrame(buf []byte) (int, error) { return c.conn.Read(buf) }

func (c *card) WriteFrame(frame []byte) error {
	// QEMU takes an empty datagram for the end of the connection.
	if len(frame) == 0 {
		return nil
	}
	// Where Linux makes a writer wait for room, macOS fails. A short wait saves most such frames.
	for range 10 {
		if _, err := c.conn.Write(frame); !errors.Is(err, syscall.ENOBUFS) {
			return err
		}
		time.Sleep(200 * time.Microsecond)
	}
	return nil
}

func (c *card) Close() error {
	if err := c.conn.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}
