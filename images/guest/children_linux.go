package guest

import (
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
)

// children starts processes and reaps them. The agent is its machine's first
// process, so it also inherits orphans; one loop waits for them all, and
// exec.Cmd's own Wait is never used.
type children struct {
	mu      sync.Mutex
	running map[int]*child
}

type child struct {
	family *children
	pid    int
	// done is closed once status is set.
	done   chan struct{}
	status syscall.WaitStatus
}

// start runs cmd, whose standard streams must be files or nil, as the leader
// of a new session.
func (c *children) start(cmd *exec.Cmd) (*child, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running == nil {
		c.running = map[int]*child{}
		ended := make(chan os.Signal, 1)
		// The agent may have inherited the other two as ignored. Once it catches
		// them, its children get them at their defaults.
		signal.Notify(ended, syscall.SIGCHLD, syscall.SIGHUP, syscall.SIGINT)
		go func() {
			for range ended {
				c.reap()
			}
		}()
	}
	cmd.SysProcAttr.Setsid = true
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	started := &child{family: c, pid: cmd.Process.Pid, done: make(chan struct{})}
	c.running[started.pid] = started
	return started, cmd.Process.Release()
}

func (c *children) reap() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return
		}
		if ended := c.running[pid]; ended != nil {
			delete(c.running, pid)
			ended.status = status
			close(ended.done)
		}
	}
}

// signal reaches the child's process group, unless the child has ended and its
// id may belong to another.
func (c *child) signal(sig syscall.Signal) {
	c.family.mu.Lock()
	defer c.family.mu.Unlock()
	if c.family.running[c.pid] == c {
		_ = syscall.Kill(-c.pid, sig)
	}
}

// exitCode is the ended child's status as a shell reports it.
func (c *child) exitCode() int {
	if c.status.Signaled() {
		return 128 + int(c.status.Signal())
	}
	return c.status.ExitStatus()
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
