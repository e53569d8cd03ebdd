package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"porthole/harness/api"
)

func (*cli) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Shut the harness down, with every browser",
		Long:  "Shut the harness down, and wait until every machine is gone.\nA connected agent's next call starts a new harness.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := api.FindHome()
			if err != nil {
				return err
			}
			err = api.NewClient(home).Stop(cmd.Context(), api.StopRequest{})
			if errors.Is(err, api.ErrNotRunning) {
				fmt.Fprintln(cmd.OutOrStdout(), "The harness is not running.")
				return nil
			}
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "Stopped.")
			}
			return err
		},
	}
}
