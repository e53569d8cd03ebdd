package api

import (
	"context"
	"net/http"
)

// PathProfile is what Stay signed in has saved for a workspace.
const PathProfile = "/v1/profile"

// Forgotten is the outcome of [Client.Forget].
type Forgotten struct {
	// Existed is false if nothing had been saved.
	Existed bool `json:"existed"`
}

// Forget erases the workspace's saved profile and its key. A browser that is
// using them is restarted.
func (c *Client) Forget(ctx context.Context, workspace string) (Forgotten, error) {
	var forgotten Forgotten
	err := c.Do(ctx, http.MethodDelete, Route(PathProfile, workspace), nil, &forgotten)
	return forgotten, err
}
