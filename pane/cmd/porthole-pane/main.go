// Command porthole-pane is the window in which a person watches and drives the
// agent's browser. It holds no browser logic: it serves a page, and passes that
// page's requests on to the harness.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"porthole/harness/api"
	"porthole/pane/internal/server"
	"porthole/pane/web"
	"porthole/pane/window"
)

func main() {
	var folder string
	var printURL bool
	command := &cobra.Command{
		Use:           "porthole-pane",
		Short:         "Watch and drive the agent's browser",
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return run(cmd.Context(), folder, printURL) },
	}
	command.Flags().StringVar(&folder, "workspace", "", "the `DIR` of the workspace to show first")
	command.Flags().BoolVar(&printURL, "print-url", false, "print the pane's address and keep serving, instead of opening it")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := command.ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "porthole-pane:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, folder string, printURL bool) error {
	home, err := api.FindHome()
	if err != nil {
		return err
	}
	pane, err := listen(ctx, home, folder)
	if err != nil {
		return err
	}
	if printURL {
		fmt.Println(pane.URL())
		return pane.Serve(ctx)
	}
	return window.Show(ctx, pane, home.RunDir())
}

func listen(ctx context.Context, home api.Home, folder string) (*server.Server, error) {
	page, err := web.Files()
	if err != nil {
		return nil, err
	}
	porthole, err := api.FindProgram("porthole")
	if err != nil {
		return nil, err
	}
	if folder != "" {
		if folder, err = filepath.Abs(folder); err != nil {
			return nil, err
		}
	}
	client, err := api.Connect(ctx, home, porthole)
	if err != nil {
		return nil, err
	}
	start := func(ctx context.Context) error {
		_, err := api.Connect(ctx, home, porthole)
		return err
	}
	return server.Listen(server.Config{Page: page, Harness: client.HTTP(), StartHarness: start, Folder: folder})
}
