package main

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"porthole/harness/api"
	"porthole/vsockmcp"
)

func (c *cli) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on standard input and output",
		Long: `Serve MCP on standard input and output. Point an MCP client at this command.

It starts the harness if none runs, and again if the harness ends. Started in /
or the home folder, it takes the client's first root as the workspace.`,
		Example: `  claude mcp add porthole -- porthole mcp
  codex mcp add porthole -- porthole mcp`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := c.folder()
			if err != nil {
				return err
			}
			if term.IsTerminal(int(os.Stdin.Fd())) {
				cmd.PrintErrln("Waiting for an MCP client on standard input. To call a tool by hand, use `porthole call`.")
			}
			return vsockmcp.Bridge(cmd.Context(), os.Stdin, os.Stdout, &bridgedHarness{cli: c, folder: folder})
		},
	}
}

// bridgedHarness is whichever harness is running, as the server behind the bridge.
type bridgedHarness struct {
	cli    *cli
	folder string
	// started tells the harness of the last stream from its successor.
	started time.Time
}

func (b *bridgedHarness) Dial(ctx context.Context, used bool) (io.ReadWriteCloser, error) {
	client, err := b.cli.connect(ctx)
	if err != nil {
		return nil, err
	}
	harness, err := client.Harness(ctx)
	if err != nil {
		return nil, err
	}
	stream, err := client.MCP(ctx, api.MCPRequest{Folder: b.folder, Restarted: used && !harness.Started.Equal(b.started)})
	if err == nil {
		b.started = harness.Started
	}
	return stream, err
}

func (*bridgedHarness) CheckAwake(ctx context.Context) error {
	home, err := api.FindHome()
	if err != nil {
		return err
	}
	return api.NewClient(home).CheckAwake(ctx)
}
