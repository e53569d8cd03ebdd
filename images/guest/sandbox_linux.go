package guest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// runSandbox is the first process of a bubblewrap sandbox. It is root in the
// sandbox's user namespace, and starts everything else in a nested one, which
// has no say over the network, the mounts or the agent.
func runSandbox(args []string) error {
	// Pausing signals every process in sight, which is right only in a PID
	// namespace of the agent's own.
	if len(args) != 2 || os.Getpid() != 1 {
		return errors.New("only the sandbox driver starts this mode")
	}
	role, chromium := Role(args[0]), args[1]
	_ = os.WriteFile("/proc/self/comm", []byte(ExecutableName), 0)
	link, control := inherit(SandboxLinkFD), inherit(SandboxControlFD)
	if err := errors.Join(closeStrayDescriptors(), writeSystemFiles(role)); err != nil {
		return err
	}
	frames, err := plugVeth(role)
	if err != nil {
		return err
	}
	err = syscall.Sendmsg(SandboxControlFD, []byte{0}, syscall.UnixRights(frames), nil, 0)
	if err := errors.Join(err, syscall.Close(frames)); err != nil {
		return fmt.Errorf("hand over the network: %w", err)
	}
	spareTheHost()
	go supervise(control, role)

	return serve(link, platform{
		role:        role,
		chromium:    chromium,
		asUser:      inNestedNamespace,
		listenTools: func() (net.Listener, error) { return net.Listen("unix", SandboxToolsSocket) },
	})
}

// inherit takes a descriptor from the driver, and keeps it from the agent's children.
func inherit(fd int) *os.File {
	syscall.CloseOnExec(fd)
	_ = syscall.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "harness")
}

// closeStrayDescriptors closes whatever a child would inherit beyond its
// standard streams, such as a socket that the harness's own parent left open.
func closeStrayDescriptors() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && fd > 2 && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
	return err
}

func inNestedNamespace() *syscall.SysProcAttr {
	user := []syscall.SysProcIDMap{{ContainerID: UserID, HostID: 0, Size: 1}}
	return &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: user, GidMappings: user}
}

// supervise obeys the driver's orders and, while a browser's sandbox runs, holds
// it to its limits and schedules it. The kernel signals every process in one
// step, so no fork slips through a pause.
func supervise(control *os.File, role Role) {
	memoryLimit := browserMemoryLimit()
	var threads scheduler
	if role == Browser {
		threads.start()
	}
	order := []byte{SandboxResume}
	for {
		var nextCheck time.Time
		if role == Browser && order[0] == SandboxResume {
			nextCheck = time.Now().Add(limitsInterval)
		}
		_ = control.SetReadDeadline(nextCheck)
		_, err := control.Read(order)
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			if victim := readMemoryUse().victim(memoryLimit); victim != 0 {
				_ = syscall.Kill(victim, syscall.SIGKILL)
			}
			threads.adapt()
			continue
		case err != nil:
			return
		case order[0] == SandboxPause:
			_ = syscall.Kill(everyProcess, syscall.SIGSTOP) // fails only if there is none
		default:
			_ = syscall.Kill(everyProcess, syscall.SIGCONT)
		}
		_, _ = control.Write(order)
	}
}
