package main

import (
	"os"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"porthole/harness/api"
)

func (c *cli) paneCommand() *cobra.Command {
	var printURL bool
	command := &cobra.Command{
		Use:   "pane",
		Short: "Watch and drive the agent's browser, beside a terminal",
		Long: `Open the pane: a window on macOS, and a page in your browser elsewhere.
Closing it loses nothing: the browser and the terminal belong to the harness.`,
		Example: `  porthole pane
  porthole pane --print-url`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			folder, err := c.folder()
			if err != nil {
				return err
			}
			shell, err := api.FindProgram("porthole-pane")
			if err != nil {
				return err
			}
			return syscall.Exec(shell, []string{shell, "--workspace=" + folder, "--print-url=" + strconv.FormatBool(printURL)}, os.Environ())
		},
	}
	command.Flags().BoolVar(&printURL, "print-url", false, "print the pane's address and keep serving, instead of opening it")
	return command
}
