package guest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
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
	if err := errors.Join(syscall.Close(SandboxAgentFD), writeSystemFiles(role)); err != nil {
		return err
	}
	link, control := inherit(SandboxLinkFD), inherit(SandboxControlFD)
	frames, err := plugVeth(role)
	if err != nil {
		return err
	}
	err = syscall.Sendmsg(SandboxControlFD, []byte{0}, syscall.UnixRights(frames), nil, 0)
	if err := errors.Join(err, syscall.Close(frames)); err != nil {
		return fmt.Errorf("hand over the network: %w", err)
	}
	go obey(control)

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

func inNestedNamespace() *syscall.SysProcAttr {
	user := []syscall.SysProcIDMap{{ContainerID: UserID, HostID: 0, Size: 1}}
	return &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: user, GidMappings: user}
}

// obey stops and continues every process of the sandbox but the agent, which
// the kernel does in one step, so that no fork slips through.
func obey(control *os.File) {
	order := make([]byte, 1)
	for {
		if _, err := control.Read(order); err != nil {
			return
		}
		signal := syscall.SIGCONT
		if order[0] == SandboxPause {
			signal = syscall.SIGSTOP
		}
		_ = syscall.Kill(-1, signal) // fails only if there is no other process
		_, _ = control.Write(order)
	}
}
