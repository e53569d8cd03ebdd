package main

import (
	"context"
	"io"
	"os"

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
			return vsockmcp.Bridge(cmd.Context(), os.Stdin, os.Stdout, func(ctx context.Context, used bool) (io.ReadWriteCloser, error) {
				client, err := c.connect(ctx)
				if err != nil {
					return nil, err
				}
				return client.MCP(ctx, api.MCPRequest{Folder: folder, Restarted: used})
			})
		},
	}
}
