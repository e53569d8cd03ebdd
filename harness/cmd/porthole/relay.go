package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"porthole/harness/internal/relay"
)

func (c *cli) relayCommand() *cobra.Command {
	var remoteEnd bool
	run := relay.Command{Harness: c.connect}
	command := &cobra.Command{
		Use:   "relay [user@]host",
		Short: "Let a remote host's agents drive this computer's browser",
		Long: `Let a remote host's agents drive this computer's browser, until Ctrl-C.

The host needs porthole, but no browser. Its agents run "porthole mcp" as usual,
and localhost, uploads and downloads mean their own workspace. The connection is
made by your ssh, with its configuration, and is made again if it drops.`,
		Example: "  porthole relay me@devbox\n  porthole relay ssh://me@devbox:2222 --remote-program /opt/bin/porthole",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			if remoteEnd {
				harness, err := c.connect(ctx)
				if err != nil {
					return err
				}
				return relay.ServeStdio(ctx, harness, cmd.InOrStdin(), cmd.OutOrStdout())
			}
			if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
				return usageError{errors.New("give one host, as you would to ssh: porthole relay me@devbox")}
			}
			run.Host, run.Out = strings.TrimSpace(args[0]), cmd.OutOrStdout()
			if err := run.Run(ctx); ctx.Err() == nil {
				return err
			}
			return nil
		},
	}
	command.Flags().StringVar(&run.RemoteProgram, "remote-program", "", "the `PATH` of porthole on the host, if it is not found there")
	command.Flags().BoolVar(&remoteEnd, relay.RemoteFlag, false, "be the remote end of a relay")
	_ = command.Flags().MarkHidden(relay.RemoteFlag)
	return command
}
