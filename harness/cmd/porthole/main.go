// Command porthole gives coding agents a Chromium in a disposable machine.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"porthole/images/guest"
)

func main() {
	guest.RunIfAsked()
	os.Exit(run(os.Args[1:]))
}

func (c *cli) commands() []*cobra.Command {
	return []*cobra.Command{
		c.mcpCommand(),
		c.callCommand(),
		c.toolsCommand(),
		c.runCommand(),
		c.paneCommand(),
		c.serveCommand(),
		c.settingsCommand(),
		c.forgetCommand(),
		c.relayCommand(),
		c.imageCommand(),
		c.tokenCommand(),
		c.statusCommand(),
		c.doctorCommand(),
		c.stopCommand(),
		c.traceCommand(),
	}
}

func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "porthole",
		Short: "A Chromium in a disposable machine, for coding agents",
		Long: `Porthole gives each workspace a Chromium in a disposable machine.
An agent drives it through MCP, and a person watches in a pane.

Environment:
  PORTHOLE_HOME     the folder for all state, sockets and keys (default ~/.porthole)
  PORTHOLE_DRIVER   what isolates the browser: vz, qemu, qemu-tcg or sandbox

Exit status:
  0 success   1 failure   2 wrong usage   3 no harness is running (status)`,
		Example: `  claude mcp add porthole -- porthole mcp
  porthole call navigate url=localhost:5173 screenshot path=home.png
  porthole doctor`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("porthole {{.Version}}\n")
	root.PersistentFlags().StringVarP(&c.workspace, "workspace", "w", "", "the workspace's `DIR` (default: the current folder)")
	_ = root.MarkPersistentFlagDirname("workspace")
	root.AddCommand(c.commands()...)
	return root
}

// exitStatus ends the program with that status, when all has been said already.
type exitStatus int

const (
	exitFailure    exitStatus = 1
	exitUsage      exitStatus = 2
	exitNotRunning exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake on the command line that a command finds for itself.
type usageError struct{ error }

func run(args []string) int {
	root := new(cli).rootCommand()
	root.SetArgs(args)
	accepted := false // cobra has found nothing wrong with the command line
	root.PersistentPreRun = func(*cobra.Command, []string) { accepted = true }
	command, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "porthole:", err)
	if _, ok := errors.AsType[usageError](err); ok || !accepted {
		fmt.Fprintf(os.Stderr, "Run `%s --help` for usage.\n", command.CommandPath())
		return int(exitUsage)
	}
	return int(exitFailure)
}
