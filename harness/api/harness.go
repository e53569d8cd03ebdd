package api

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// Routes about the harness as a whole.
const (
	PathHarness = "/v1/harness"
	PathStatus  = "/v1/status"
	PathStop    = "/v1/stop"
)

// Harness identifies a running harness.
type Harness struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
	// Built is when its executable was written. It orders builds, released or not.
	Built   time.Time `json:"built"`
	Started time.Time `json:"started"`
	// OnDemand is true of a harness that a client started. It exits when unused.
	OnDemand bool   `json:"on_demand"`
	Driver   string `json:"driver"`
	// Isolation says in a sentence what the driver puts between a page and the host.
	Isolation string `json:"isolation"`
}

// Status is the state of a harness and its workspaces.
type Status struct {
	Harness
	MaxBrowsers int         `json:"max_browsers"`
	Workspaces  []Workspace `json:"workspaces"`
	// Relayed is true while this host's tool calls go to another computer's browser.
	Relayed bool `json:"relayed"`
}

// BrowserState is where a workspace's browser is in its lifecycle.
type BrowserState string

// The states of a browser.
const (
	BrowserNone      BrowserState = "none"
	BrowserStarting  BrowserState = "starting"
	BrowserRunning   BrowserState = "running"
	BrowserSuspended BrowserState = "suspended"
)

// Workspace is the state of one workspace.
type Workspace struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Folder is empty for a workspace that is not on this host.
	Folder  string       `json:"folder,omitempty"`
	IP      string       `json:"ip"`
	Browser BrowserState `json:"browser"`
	Agents  int          `json:"agents"`
	URLs    []string     `json:"urls"`
	// Ports are forwarded to the far end.
	Ports []int `json:"ports"`
	// Warning says why Stay signed in is not saving.
	Warning string `json:"warning,omitempty"`
}

// StopRequest asks the harness to shut down.
type StopRequest struct {
	// IfUnused makes a harness with a client or a browser answer 409 instead.
	IfUnused bool `json:"if_unused,omitempty"`
}

// Harness asks which harness is running.
func (c *Client) Harness(ctx context.Context) (Harness, error) {
	var harness Harness
	err := c.Do(ctx, http.MethodGet, PathHarness, nil, &harness)
	return harness, err
}

// Status asks for the harness's state.
func (c *Client) Status(ctx context.Context) (Status, error) {
	var status Status
	err := c.Do(ctx, http.MethodGet, PathStatus, nil, &status)
	return status, err
}

// stopTimeout leaves room for the last save of each profile, in emulated machines too.
const stopTimeout = 2 * time.Minute

// Stop shuts the harness down, and returns once its machines are gone.
func (c *Client) Stop(ctx context.Context, request StopRequest) error {
	// A frozen harness would obey when it is resumed, long after this has failed.
	if _, err := c.Harness(ctx); err != nil {
		return err
	}
	if err := c.Do(ctx, http.MethodPost, PathStop, request, nil); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	lock, err := c.home.lock(ctx, harnessLock)
	if errors.Is(err, context.DeadlineExceeded) {
		return c.home.frozen()
	}
	if err != nil {
		return err
	}
	return lock.Close()
}
