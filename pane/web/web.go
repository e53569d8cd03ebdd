// Package web holds the pane's page. `make build` bundles src into public.
package web

import (
	"embed"
	"errors"
	"io/fs"
)

//go:embed public
var embedded embed.FS

// Files returns the page and its bundle.
func Files() (fs.FS, error) {
	if _, err := fs.Stat(embedded, "public/app.js"); err != nil {
		return nil, errors.New("this porthole-pane was built without its page. Build it with `make build`")
	}
	return fs.Sub(embedded, "public")
}
