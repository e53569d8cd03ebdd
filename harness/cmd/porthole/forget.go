package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (c *cli) forgetCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "forget",
		Short: "Erase the workspace's saved logins and their key",
		Long:  "Erase the cookies and site storage that stay_signed_in has saved for the workspace, and their key.\nThe setting stays as it is.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := c.folderOrRemote()
			if err != nil {
				return err
			}
			const warning = "This erases the workspace's saved logins for good, and restarts its browser if that is using them."
			if err := confirm(cmd, warning, yes); err != nil {
				return err
			}
			client, err := c.connect(cmd.Context())
			if err != nil {
				return err
			}
			forgotten, err := client.Forget(cmd.Context(), folder)
			if err != nil {
				return err
			}
			outcome := "Erased the saved profile and its key."
			if !forgotten.Existed {
				outcome = "Nothing was saved for this workspace."
			}
			fmt.Fprintln(cmd.OutOrStdout(), outcome)
			return nil
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return command
}
