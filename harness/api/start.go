package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const startTimeout = 45 * time.Second

// OnDemandFlag is the flag of `porthole serve` that [Connect] starts it with.
// Such a harness writes why it cannot start to descriptor [ReadyFD], and closes
// that once it listens.
const (
	OnDemandFlag = "on-demand"
	ReadyFD      = 3
)

// Connect returns a client of a running harness, and runs the porthole
// executable to start one if need be. Racing callers end up with the same one.
//
// A harness from an older build is replaced if nobody is using it, and is used
// as it is otherwise.
func Connect(ctx context.Context, home Home, executable string) (*Client, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout,
		fmt.Errorf("the harness did not answer within %s: see %s", startTimeout, home.LogFile()))
	defer cancel()

	client := NewClient(home)
	harness, err := client.Harness(ctx)
	if absent(err) || err == nil && harness.outdatedBy(executable) {
		harness, err = client.start(ctx, executable)
	}
	if err != nil {
		return nil, err
	}
	named := strings.ToLower(strings.TrimSpace(os.Getenv("PORTHOLE_DRIVER")))
	if named != "" && named != harness.Driver {
		return nil, fmt.Errorf("PORTHOLE_DRIVER is %s, but the running harness uses %s: run `porthole stop`, or give each its own PORTHOLE_HOME", named, harness.Driver)
	}
	return client, nil
}

func absent(err error) bool { return errors.Is(err, ErrNotRunning) || errors.Is(err, ErrLost) }

// BuildTime returns the value of [Harness.Built] for an executable.
func BuildTime(executable string) time.Time {
	info, err := os.Stat(executable)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// A harness in the foreground is its owner's to restart.
func (h Harness) outdatedBy(executable string) bool {
	return h.OnDemand && BuildTime(executable).After(h.Built)
}

func (c *Client) start(ctx context.Context, executable string) (Harness, error) {
	lock, err := c.home.lock(ctx, startLock)
	if err != nil {
		return Harness{}, err
	}
	defer func() { _ = lock.Close() }()

	harness, err := c.Harness(ctx)
	if err == nil && harness.outdatedBy(executable) {
		var refusal *Error
		if err := c.Stop(ctx, StopRequest{IfUnused: true}); errors.As(err, &refusal) && refusal.Status == http.StatusConflict {
			return harness, nil
		}
	} else if !absent(err) {
		return harness, err
	}

	failure := c.spawn(ctx, executable)
	harness, err = c.Harness(ctx) // also after a failure: `porthole serve` may have won the race
	if err != nil && failure != nil {
		return harness, failure
	}
	if absent(err) {
		return harness, fmt.Errorf("the harness ended as it started: see %s", c.home.LogFile())
	}
	return harness, err
}

func (c *Client) spawn(ctx context.Context, executable string) error {
	report, childEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = report.Close() }()

	// The harness outlives this process, so it takes no context, terminal or stream from it.
	cmd := exec.Command(executable, "serve", "--"+OnDemandFlag)
	cmd.Dir = "/"
	if c.home.Moved {
		cmd.Env = append(os.Environ(), "PORTHOLE_HOME="+c.home.Dir)
	}
	cmd.ExtraFiles = []*os.File{childEnd}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(cmd.Start(), childEnd.Close()); err != nil {
		return fmt.Errorf("starting the harness: %w", err)
	}
	go func() { _ = cmd.Wait() }()

	defer context.AfterFunc(ctx, func() { _ = report.Close() })()
	if failure, _ := io.ReadAll(report); len(failure) > 0 {
		return errors.New(string(failure))
	}
	return context.Cause(ctx)
}
