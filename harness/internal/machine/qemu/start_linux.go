package qemu

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/sandbox"
	"porthole/harness/internal/machine/vm"
)

type qemu struct {
	*vm.VM
	monitor *monitor
}

// Start implements machine.Driver.
func (d Driver) Start(ctx context.Context, spec machine.Spec) (machine.Machine, error) {
	if err := d.Check(); err != nil {
		return nil, err
	}
	q := &qemu{}
	var err error
	q.VM, err = d.Boot(ctx, spec, func(_ context.Context, v *vm.VM) (io.ReadWriteCloser, error) {
		return q.launch(v, d.Emulated)
	})
	if err != nil {
		return nil, err
	}
	if err := q.monitor.execute(ctx, "qmp_capabilities"); err != nil {
		return nil, errors.Join(err, q.Close())
	}
	return q, nil
}

func (q *qemu) Pause(ctx context.Context) error  { return q.monitor.execute(ctx, "stop") }
func (q *qemu) Resume(ctx context.Context) error { return q.monitor.execute(ctx, "cont") }

func (q *qemu) launch(v *vm.VM, emulated bool) (io.ReadWriteCloser, error) {
	link, linkEnd, err := v.SocketPair()
	if err != nil {
		return nil, err
	}
	orders, ordersEnd, err := v.SocketPair()
	if err != nil {
		return nil, err
	}
	q.monitor = newMonitor(orders)

	target := targetOf(runtime.GOARCH)
	cmd := exec.Command(target.program, arguments(v.Plan, target, emulated)...)
	cmd.ExtraFiles = []*os.File{linkEnd, ordersEnd, v.Card}
	for _, share := range v.Shares {
		socket, err := serveShare(v, share)
		if err != nil {
			return nil, err
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, socket)
	}
	return link, supervise(v, cmd)
}

// serveShare starts a virtiofsd for the share, and returns QEMU's connection to it.
func serveShare(v *vm.VM, share machine.Share) (*os.File, error) {
	virtiofsd, err := findVirtiofsd()
	if err != nil {
		return nil, err
	}
	bwrap, err := sandbox.FindBubblewrap()
	if err != nil {
		return nil, err
	}
	// virtiofsd insists on a listening socket. Its name lies in the private folder of the boot files, and
	// only until QEMU's connection is made. Going through the folder's descriptor keeps the name short.
	dir, err := os.Open(filepath.Dir(v.Initrd))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	address := &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/share-%s", dir.Fd(), rand.Text())}
	listener, err := net.ListenUnix("unix", address)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	conn, err := net.DialUnix("unix", nil, address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	serverEnd, err1 := listener.File()
	qemuEnd, err2 := conn.File()
	v.Owns(serverEnd)
	v.Owns(qemuEnd)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	cmd := exec.Command(bwrap, virtiofsd.arguments(share)...)
	cmd.ExtraFiles = []*os.File{serverEnd}
	return qemuEnd, errors.Join(syscall.SetNonblock(int(serverEnd.Fd()), false), supervise(v, cmd))
}

// supervise starts a process that the machine cannot do without, and that ends with the machine or
// with the harness. It hands the process its ExtraFiles for good.
func supervise(v *vm.VM, cmd *exec.Cmd) error {
	cmd.Env, cmd.WaitDelay = []string{}, 5*time.Second
	cmd.Stdout, cmd.Stderr = &v.Console, &v.Console
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	ended, err := machine.Launch(cmd)
	for _, given := range cmd.ExtraFiles {
		_ = given.Close()
	}
	if err != nil {
		return err
	}
	go func() {
		<-ended
		v.Stopped()
	}()
	v.OnClose(func() error {
		_ = cmd.Process.Kill()
		<-ended
		return nil
	})
	return nil
}
