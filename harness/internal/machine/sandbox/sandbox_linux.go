package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
)

type sandbox struct {
	link    *net.UnixConn
	frames  *packetSocket
	monitor *os.Process // bubblewrap, which waits for the agent
	agent   *os.Process // the first process inside; when it ends, all do
	output  guest.Tail
	done    <-chan struct{}

	controlMu sync.Mutex
	control   *net.UnixConn
}

// Start returns once the sandbox's network is up.
func (*Driver) Start(ctx context.Context, spec machine.Spec) (machine.Machine, error) {
	bwrap, err := FindBubblewrap()
	if err != nil {
		return nil, err
	}
	var chromium string
	if spec.Role == machine.Browser {
		if chromium, err = FindChromium(); err != nil {
			return nil, err
		}
	}
	s := &sandbox{}
	if err := s.start(ctx, exec.Command(bwrap, arguments(spec, chromium)...)); err != nil {
		_ = s.Close()
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case s.output.String() != "":
			return nil, startFailure(s.output.String())
		default:
			return nil, fmt.Errorf("start the sandbox: %w", err)
		}
	}
	return s, nil
}

func (s *sandbox) start(ctx context.Context, cmd *exec.Cmd) error {
	link, linkEnd, err1 := machine.SocketPair(syscall.SOCK_STREAM)
	control, controlEnd, err2 := machine.SocketPair(syscall.SOCK_STREAM)
	agent, err3 := machine.OpenAgent()
	info, infoEnd, err4 := os.Pipe()
	filter, err5 := openSystemCallFilter()
	defer func() { _ = info.Close() }()
	s.link, s.control = link, control

	cmd.ExtraFiles = []*os.File{linkEnd, controlEnd, agent, infoEnd, filter}
	cmd.Env = []string{}
	cmd.Stderr = &s.output
	// In a group of its own, it is spared the terminal's Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err := errors.Join(err1, err2, err3, err4, err5)
	if err == nil {
		s.done, err = machine.Launch(cmd)
		s.monitor = cmd.Process
	}
	for _, given := range cmd.ExtraFiles {
		_ = given.Close()
	}
	if err != nil {
		return err
	}

	defer context.AfterFunc(ctx, func() { _, _ = info.Close(), control.Close() })()
	var report struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(info).Decode(&report); err != nil {
		return err
	}
	if s.agent, err = os.FindProcess(report.PID); err != nil {
		return err
	}
	s.frames, err = receivePacketSocket(control)
	return errors.Join(err, ctx.Err())
}

func (s *sandbox) Link() io.ReadWriteCloser { return s.link }
func (s *sandbox) Frames() machine.Frames   { return s.frames }
func (s *sandbox) Done() <-chan struct{}    { return s.done }

func (s *sandbox) Pause(ctx context.Context) error  { return s.order(ctx, guest.SandboxPause) }
func (s *sandbox) Resume(ctx context.Context) error { return s.order(ctx, guest.SandboxResume) }

// order waits for the agent's echo even if ctx ends meanwhile, since an echo
// left unread would pass for the next one's. The agent answers at once.
func (s *sandbox) order(ctx context.Context, order byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.controlMu.Lock()
	defer s.controlMu.Unlock()
	message := []byte{order}
	_ = s.control.SetDeadline(time.Now().Add(30 * time.Second))
	_, err := s.control.Write(message)
	if err == nil {
		_, err = s.control.Read(message)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("the sandbox does not answer: %w", err), s.Close())
	}
	return nil
}

func (s *sandbox) Close() error {
	switch {
	case s.agent != nil:
		_ = s.agent.Kill()
		<-s.done
	case s.monitor != nil:
		_ = s.monitor.Kill()
	}
	for _, conn := range []*net.UnixConn{s.link, s.control} {
		if conn != nil {
			_ = conn.Close()
		}
	}
	if s.monitor != nil {
		<-s.done
	}
	if s.frames != nil {
		return s.frames.Close()
	}
	return nil
}
