package vm

import (
	"errors"
	"net"
	"os"
	"syscall"
	"time"

	"porthole/harness/internal/machine"
)

// The buffer sizes that Apple recommends for a datagram network attachment. Linux caps them silently.
const (
	sendBuffer    = 1 << 20
	receiveBuffer = 4 << 20
)

// card carries one Ethernet frame a datagram, so a guest has no length prefix to lie in.
type card struct{ conn net.Conn }

func newCard() (*card, *os.File, error) {
	ours, theirs, err := machine.SocketPair(syscall.SOCK_DGRAM)
	if err != nil {
		return nil, nil, err
	}
	err = errors.Join(ours.SetWriteBuffer(sendBuffer), ours.SetReadBuffer(receiveBuffer),
		syscall.SetsockoptInt(int(theirs.Fd()), syscall.SOL_SOCKET, syscall.SO_SNDBUF, sendBuffer),
		syscall.SetsockoptInt(int(theirs.Fd()), syscall.SOL_SOCKET, syscall.SO_RCVBUF, receiveBuffer))
	if err != nil {
		return nil, nil, errors.Join(err, ours.Close(), theirs.Close())
	}
	return &card{ours}, theirs, nil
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
