package vm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
	"porthole/images/install"
	"porthole/images/manifest"
)

// bootLimit ends a boot that hangs. Software emulation on a busy computer needs minutes.
const bootLimit = 5 * time.Minute

// Config is what a VM driver needs from the harness.
type Config struct {
	Images install.Store
	// RunDir is a private folder for files that last no longer than a boot.
	RunDir string
}

// Launch starts the hypervisor on v's plan, and returns the link. It gives v.OnClose whatever it acquires.
type Launch func(ctx context.Context, v *VM) (io.ReadWriteCloser, error)

// VM is a machine.Machine but for Pause and Resume.
type VM struct {
	Plan
	// Card is the hypervisor's end of the network card: a socket with one Ethernet frame a datagram.
	Card    *os.File
	Console Console

	link   io.ReadWriteCloser
	frames machine.Frames
	// life ends when the machine stops or is closed.
	life     context.Context
	end      context.CancelFunc
	teardown []func() error
	close    func() error
}

// Boot returns once the guest has its network and its shares.
func (c Config) Boot(ctx context.Context, spec machine.Spec, launch Launch) (*VM, error) {
	v := &VM{Plan: sized(spec)}
	v.life, v.end = context.WithCancel(context.Background())
	v.close = sync.OnceValue(v.tearDown)
	if err := v.prepare(c); err != nil {
		return nil, errors.Join(err, v.Close())
	}
	defer os.Remove(v.Initrd)

	limited, cancel := context.WithTimeoutCause(ctx, bootLimit, fmt.Errorf("it did not answer within %s", bootLimit))
	defer cancel()
	err := v.start(limited, launch)
	if err == nil {
		context.AfterFunc(v.life, func() { _ = v.Close() })
		return v, nil
	}
	_ = v.Close()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if words := v.Console.String(); words != "" {
		err = fmt.Errorf("%w. Its last words: %q", err, words)
	}
	return nil, fmt.Errorf("the %s VM did not start: %w", spec.Role, err)
}

func (v *VM) prepare(c Config) error {
	image, release, err := c.Images.Hold()
	if err != nil {
		return err
	}
	v.OnClose(release)
	v.Kernel, v.Root = image.Path(manifest.Kernel), image.Path(manifest.Root)
	if v.frames, v.Card, err = newCard(); err != nil {
		return err
	}
	v.OnClose(v.frames.Close)
	v.Owns(v.Card)

	agent, err := machine.OpenAgent()
	if err != nil {
		return err
	}
	defer agent.Close()
	clearLeftovers(c.RunDir)
	initrd, err := os.CreateTemp(c.RunDir, initrdPattern)
	if err != nil {
		return err
	}
	v.Initrd = initrd.Name()
	if err := errors.Join(writeInitrd(initrd, image.Path(manifest.Initrd), agent), initrd.Close()); err != nil {
		return errors.Join(err, os.Remove(v.Initrd))
	}
	return nil
}

const initrdPattern = "initrd-*"

// clearLeftovers removes the ramdisks of boots whose harness was killed.
func clearLeftovers(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		ours, _ := filepath.Match(initrdPattern, entry.Name())
		if info, err := entry.Info(); ours && err == nil && time.Since(info.ModTime()) > bootLimit {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func (v *VM) start(ctx context.Context, launch Launch) (err error) {
	if v.link, err = launch(ctx, v); err != nil {
		return err
	}
	v.Owns(v.link)
	hangUp := func() { _ = v.link.Close() }
	defer context.AfterFunc(ctx, hangUp)()
	defer context.AfterFunc(v.life, hangUp)()
	err = guest.SetUpVM(v.link, v.setup())
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case v.life.Err() != nil:
		return errors.New("it stopped while booting")
	default:
		return err
	}
}

// OnClose adds a step to the teardown, which runs in reverse. Only a Launch calls it.
func (v *VM) OnClose(step func() error) { v.teardown = append(v.teardown, step) }

// Owns has the teardown close something that may have been closed before.
func (v *VM) Owns(resource io.Closer) {
	v.OnClose(func() error {
		_ = resource.Close()
		return nil
	})
}

// SocketPair returns a stream to the hypervisor, both of whose ends the teardown closes.
func (v *VM) SocketPair() (ours net.Conn, theirs *os.File, err error) {
	if ours, theirs, err = machine.SocketPair(syscall.SOCK_STREAM); err != nil {
		return nil, nil, err
	}
	v.Owns(ours)
	v.Owns(theirs)
	return ours, theirs, nil
}

// Stopped is how a driver says that the machine, or something it cannot do without, has ended.
func (v *VM) Stopped() { v.end() }

// Link implements machine.Machine.
func (v *VM) Link() io.ReadWriteCloser { return v.link }

// Frames implements machine.Machine.
func (v *VM) Frames() machine.Frames { return v.frames }

// Done implements machine.Machine.
func (v *VM) Done() <-chan struct{} { return v.life.Done() }

// Close implements machine.Machine.
func (v *VM) Close() error { return v.close() }

func (v *VM) tearDown() (err error) {
	defer v.end()
	for _, step := range slices.Backward(v.teardown) {
		err = errors.Join(err, step())
	}
	return err
}
