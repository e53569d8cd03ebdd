package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"porthole/harness/api"
	"porthole/harness/internal/text"
	"porthole/harness/internal/trace"
	"porthole/harness/internal/workspace"
)

func (c *cli) traceCommand() *cobra.Command {
	var output string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "trace",
		Short: "Write an HTML report of a recorded run",
		Long: `Write one self-contained HTML report of the workspace's tool calls since
` + "`porthole trace start`" + `: each call, its reply, the screenshots, the console and
the failed requests. Passwords are masked. The recording goes on until ` + "`porthole trace stop`.",
		Example: `  porthole trace start
  porthole call navigate url=localhost:5173 click 'selector=text=Buy' screenshot
  porthole trace -o trace.html
  porthole trace stop`,
		Args: cobra.NoArgs,
		RunE: c.withRecording(func(cmd *cobra.Command, recording trace.Recording, _ string) error {
			summary, err := writeReport(recording, output)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd.OutOrStdout(), summary)
			case summary.Full:
				cmd.PrintErrln("The recording reached its size limit, so later calls are missing.")
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s: %s, %d failed.\n", output, text.Count(summary.Calls, "call"), summary.Failed)
			return err
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "porthole-trace.html", "the report's `FILE`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report's counts as JSON")
	cmd.AddCommand(&cobra.Command{
		Use:   "start",
		Short: "Record the workspace's tool calls, in place of any earlier recording",
		Args:  cobra.NoArgs,
		RunE: c.withRecording(func(cmd *cobra.Command, recording trace.Recording, name string) error {
			if err := recording.Start(name); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Recording %s. `porthole trace` writes the report.\n", name)
			return err
		}),
	}, &cobra.Command{
		Use:   "stop",
		Short: "Stop recording, and erase the recording",
		Args:  cobra.NoArgs,
		RunE: c.withRecording(func(cmd *cobra.Command, recording trace.Recording, _ string) error {
			outcome, err := "Stopped recording, and erased the recording.", recording.Stop()
			if errors.Is(err, trace.ErrOff) {
				outcome = "This workspace was not being recorded."
			} else if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), outcome)
			return err
		}),
	})
	return cmd
}

func (c *cli) withRecording(run func(cmd *cobra.Command, recording trace.Recording, name string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		folder, err := c.folderOrRemote()
		if err != nil {
			return err
		}
		home, err := api.FindHome()
		if err != nil {
			return err
		}
		name := filepath.Base(folder)
		if folder == "" {
			name = "the workspace that has no folder"
		}
		return run(cmd, trace.Of(home, workspace.ID(folder)), name)
	}
}

func writeReport(recording trace.Recording, path string) (trace.Summary, error) {
	report, err := recording.Open()
	if err != nil {
		return trace.Summary{}, err
	}
	defer report.Close()
	file, err := os.Create(path)
	if err != nil {
		return trace.Summary{}, fmt.Errorf("%w: name another file with --output", err)
	}
	out := bufio.NewWriter(file)
	return report.Summary, errors.Join(report.WriteHTML(out), out.Flush(), file.Close())
}
