package api

import (
	"context"
	"net/http"
)

// PathSettings tells the harness that the settings' files have changed.
const PathSettings = "/v1/settings"

// ReloadSettings brings every workspace's files into force now, and not at its next call.
func (c *Client) ReloadSettings(ctx context.Context) error {
	return c.Do(ctx, http.MethodPost, PathSettings, nil, nil)
}
