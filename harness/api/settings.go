package api

import (
	"context"
	"net/http"
)

// Routes of the settings.
const (
	PathSettings       = "/v1/settings"
	PathReloadSettings = "/v1/settings/reload"
)

// Setting is one setting with its present value.
type Setting struct {
	Key string `json:"key"`
	// Value is a boolean, a number, a string, or a list of numbers or strings.
	Value any    `json:"value"`
	Help  string `json:"help"`
	// Shared settings belong to the harness, not to one workspace.
	Shared bool `json:"shared"`
	// Warning is what a person must agree to before the value changes.
	Warning string `json:"warning,omitempty"`
}

// SettingChange sets Key to Value, which is written as on the command line.
type SettingChange struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Settings returns the workspace's settings.
func (c *Client) Settings(ctx context.Context, workspace string) ([]Setting, error) {
	var settings []Setting
	err := c.Do(ctx, http.MethodGet, Route(PathSettings, workspace), nil, &settings)
	return settings, err
}

// ChangeSetting saves a setting and brings it into force. Showing its warning
// first is the caller's duty.
func (c *Client) ChangeSetting(ctx context.Context, workspace string, change SettingChange) error {
	return c.Do(ctx, http.MethodPut, Route(PathSettings, workspace), change, nil)
}

// ReloadSettings brings every workspace's files into force now, and not at its next call.
func (c *Client) ReloadSettings(ctx context.Context) error {
	return c.Do(ctx, http.MethodPost, PathReloadSettings, nil, nil)
}
