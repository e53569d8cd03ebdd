package sandbox

import (
	"errors"
	"net"
	"os"
	"syscall"
)

// packetSocket is the far end of the sandbox's veth pair. Frames pass between
// the sandbox's kernel stack and the harness with no process in between.
type packetSocket struct{ file *os.File }

func receivePacketSocket(control *net.UnixConn) (*packetSocket, error) {
	rights := make([]byte, syscall.CmsgSpace(4))
	_, size, _, _, err := control.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("the agent ended before its network was up")
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	err = syscall.SetNonblock(fds[0], true)
	return &packetSocket{os.NewFile(uintptr(fds[0]), "frames")}, err
}

func (p *packetSocket) ReadFrame(buf []byte) (int, error) { return p.file.Read(buf) }

func (p *packetSocket) WriteFrame(frame []byte) error {
	_, err := p.file.Write(frame)
	// A full queue, or a frame too short or too long, loses that frame only.
	if errors.Is(err, syscall.ENOBUFS) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.EMSGSIZE) {
		return nil
	}
	return err
}

func (p *packetSocket) Close() error {
	if err := p.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}
