package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"time"
)

// A harness that is stopped, as by Ctrl-Z or a debugger, still accepts connections. A slow request
// is told from that by a second one, which a running harness answers at once.
const (
	checkEvery = 2 * time.Second
	// checkTimeout lets the error come within the 10 s in which MCP clients want a server started.
	checkTimeout = 6 * time.Second
)

// ErrFrozen means that the harness's process is there, but answers nothing.
var ErrFrozen = errors.New("the harness does not answer")

// CheckAwake returns [ErrFrozen], with the way out, or else nil. A harness that has ended is not frozen.
func (c *Client) CheckAwake(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, ErrFrozen)
	defer cancel()
	if errors.Is(c.do(ctx, http.MethodGet, PathHarness, nil, nil), ErrFrozen) {
		return c.home.frozen()
	}
	return nil
}

// whileAwake returns a context that ends if the harness is found frozen.
func (c *Client) whileAwake(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(checkEvery):
				if err := c.CheckAwake(ctx); err != nil {
					cancel(err)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// frozen names the process that [Home.Own] wrote into its lock.
func (h Home) frozen() error {
	content, _ := os.ReadFile(h.lockPath(harnessLock))
	pid, err := strconv.Atoi(string(content))
	if err != nil {
		return fmt.Errorf("%w: end the process that holds %s", ErrFrozen, h.lockPath(harnessLock))
	}
	return fmt.Errorf("%w. If it was paused, resume it with `kill -CONT %d`. "+
		"Otherwise end it with `kill -KILL %[2]d`, and the next command starts a new one", ErrFrozen, pid)
}
