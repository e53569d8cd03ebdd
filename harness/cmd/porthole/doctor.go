package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"porthole/harness/internal/doctor"
)

func (c *cli) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Try everything that Porthole needs, and say how to fix what fails",
		Long: `Try everything that Porthole needs, up to loading a page, and say how to fix what fails.

A note is about something that the driver in force does not need. The exit
status is 1 if a check failed.`,
		Example: "  porthole doctor\n  PORTHOLE_DRIVER=qemu porthole doctor --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, _, store, err := c.settingsStore()
			if err != nil {
				return err
			}
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			var findings []doctor.Finding
			var outcome error
			for finding := range doctor.Examine(ctx, doctor.Patient{Home: home, Drivers: driverConfig(home), Settings: store}) {
				findings = append(findings, finding)
				if finding.Verdict == doctor.Failed {
					outcome = exitFailure
				}
				if !asJSON {
					detail := strings.ReplaceAll(finding.Detail, "\n", "\n"+strings.Repeat(" ", 20))
					fmt.Fprintf(cmd.OutOrStdout(), "%-7s %-11s %s\n", finding.Verdict, finding.Check, detail)
				}
			}
			if asJSON {
				if err := printJSON(cmd.OutOrStdout(), findings); err != nil {
					return err
				}
			}
			return outcome
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
