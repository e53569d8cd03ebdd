// Package window shows the pane's page: in a native window on macOS, and in the person's browser elsewhere.
package window

import (
	"context"
	"net/url"
)

// Pane is the server of the page.
type Pane interface {
	URL() string
	Serve(ctx context.Context) error
	// Save and Upload move the files that the person chose in a native panel.
	Save(ctx context.Context, query url.Values, path string) error
	Upload(ctx context.Context, query url.Values, paths []string) error
}
