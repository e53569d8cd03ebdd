package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"porthole/harness/api"
	"porthole/harness/internal/text"
)

func (*cli) statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the harness, the isolation in force and each workspace",
		Long:    "Show the harness, the isolation in force and each workspace.\nIt starts nothing, and exits with status 3 if no harness is running.",
		Example: "  porthole status\n  porthole status --json | jq -r .driver",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := api.FindHome()
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			status, err := api.NewClient(home).Status(cmd.Context())
			switch stopped := errors.Is(err, api.ErrNotRunning); {
			case stopped && asJSON:
				fmt.Fprintln(out, `{"running":false}`)
				return exitNotRunning
			case stopped:
				fmt.Fprintln(out, "The harness is not running. It starts when an agent or a command needs it.")
				return exitNotRunning
			case err != nil:
				return err
			case asJSON:
				return printJSON(out, struct {
					Running bool `json:"running"`
					api.Status
				}{true, status})
			}
			printStatus(out, home, status)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printStatus(out io.Writer, home api.Home, status api.Status) {
	fmt.Fprintf(out, "Harness    %s, pid %d, up %s\n", status.Version, status.PID, time.Since(status.Started).Round(time.Second))
	if status.Version != version() {
		fmt.Fprintf(out, "           This command is %s. `porthole stop` lets its harness start, and ends every browser.\n", version())
	}
	fmt.Fprintf(out, "Isolation  %s: each browser has %s\n", status.Driver, status.Isolation)
	fmt.Fprintf(out, "Limit      %s\n", text.Count(status.MaxBrowsers, "browser"))
	fmt.Fprintf(out, "Log        %s\n", home.LogFile())
	if status.Relayed {
		fmt.Fprintln(out, "Relay      tool calls go to the computer that runs `porthole relay`")
	}
	for _, w := range status.Workspaces {
		fmt.Fprintf(out, "\n%s\n  browser  %s\n  agents   %d\n", strings.TrimSpace(w.Name+"  "+w.Folder), w.Browser, w.Agents)
		if len(w.Ports) > 0 {
			fmt.Fprintf(out, "  ports    %s\n", strings.Trim(fmt.Sprint(w.Ports), "[]"))
		}
		if w.Warning != "" {
			fmt.Fprintf(out, "  warning  %s\n", w.Warning)
		}
		for _, url := range w.URLs {
			fmt.Fprintf(out, "  tab      %s\n", text.Clip(url, 100))
		}
	}
}
