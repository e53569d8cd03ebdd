package guest

import (
	"errors"
	"os"
	"os/exec"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// stdio is a program's standard streams: three pipes, or one terminal.
type stdio struct {
	// The agent's ends. With a terminal, stdin and stdout are one and stderr is nil.
	stdin, stdout, stderr *os.File
	theirs                [3]*os.File
}

// openStdio gives the program's ends to owner, who can then reopen /dev/stdout.
func openStdio(terminal *Size, owner int) (*stdio, error) {
	s := &stdio{}
	var err error
	if terminal != nil {
		err = s.openTerminal(*terminal)
	} else {
		err = s.openPipes()
	}
	for _, file := range s.theirs {
		if err == nil {
			err = file.Chown(owner, -1)
		}
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stdio) openPipes() error {
	var errs [3]error
	s.theirs[0], s.stdin, errs[0] = os.Pipe()
	s.stdout, s.theirs[1], errs[1] = os.Pipe()
	s.stderr, s.theirs[2], errs[2] = os.Pipe()
	return errors.Join(errs[:]...)
}

func (s *stdio) openTerminal(size Size) error {
	blocking, terminal, err := pty.Open()
	if err != nil {
		return err
	}
	defer closeAll(blocking)
	s.theirs = [3]*os.File{terminal, terminal, terminal}
	// The library's file takes no deadline; a copy of its descriptor does.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	s.stdin = inherit(fd)
	s.stdout = s.stdin
	return s.resize(size)
}

func (s *stdio) isTerminal() bool { return s.stderr == nil }

func (s *stdio) attach(cmd *exec.Cmd) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.theirs[0], s.theirs[1], s.theirs[2]
	cmd.SysProcAttr.Setctty = s.isTerminal()
}

func (s *stdio) resize(size Size) error {
	return withDescriptor(s.stdout, func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: size.Cols, Row: size.Rows})
	})
}

func (s *stdio) close() {
	closeAll(s.stdin, s.stdout, s.stderr)
	closeAll(s.theirs[:]...)
}

// withDescriptor avoids File.Fd, which would make the file blocking.
func withDescriptor(file *os.File, use func(fd int) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = raw.Control(func(fd uintptr) { failure = use(int(fd)) })
	return errors.Join(err, failure)
}
