//go:build !darwin

package window

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
)

// Show opens the pane in the person's browser, and serves it until ctx ends.
// Every user can read a command line, so the token travels in a file in privateDir.
func Show(ctx context.Context, pane Pane, privateDir string) error {
	redirect, err := os.CreateTemp(privateDir, "pane-*.html")
	if err != nil {
		return err
	}
	defer os.Remove(redirect.Name())
	_, err = fmt.Fprintf(redirect, `<!doctype html><meta http-equiv="refresh" content="0;url=%s">`, html.EscapeString(pane.URL()))
	if err := errors.Join(err, redirect.Close()); err != nil {
		return err
	}
	fmt.Printf("The pane is at %s\nPress Ctrl+C to stop serving it.\n", pane.URL())
	go func() {
		// No context: the browser that this starts is the person's to close.
		if err := exec.Command("xdg-open", redirect.Name()).Run(); err != nil {
			fmt.Fprintf(os.Stderr, "No browser opened (%v). Open the address above yourself.\n", err)
		}
	}()
	return pane.Serve(ctx)
}
