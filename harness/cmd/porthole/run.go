package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"porthole/harness/api"
	"porthole/harness/internal/workspace"
	"porthole/images/guest"
)

func (c *cli) runCommand() *cobra.Command {
	var variables []string
	cmd := &cobra.Command{
		Use:   "run [flags] [--] [COMMAND [ARG...]]",
		Short: "Run an agent, a dev server or a shell in the workspace machine",
		Long: `Run a command, or a shell, in the workspace machine.

The machine sees the workspace's folder and a home of its own, which lasts
between runs. It has none of your other files, and none of your environment
unless --env names it. Claude Code, Codex and Gemini CLI find the browser's
tools there already registered.

Runs at one time share a machine, which ends with the last of them. The exit
status is the command's.`,
		Example: `  porthole run
  porthole run -- npm run dev
  porthole run -- npm install -g @anthropic-ai/claude-code
  porthole run --env ANTHROPIC_API_KEY -- claude`,
		RunE: func(cmd *cobra.Command, args []string) error {
			program, err := describeProgram(args, variables)
			if err != nil {
				return usageError{err}
			}
			return c.runProgram(cmd, program)
		},
	}
	cmd.Flags().SetInterspersed(false) // what follows the command is the command's
	cmd.Flags().StringArrayVarP(&variables, "env", "e", nil, "pass on the variable `NAME`, or set NAME=VALUE (repeatable)")
	return cmd
}

func describeProgram(args, variables []string) (guest.Program, error) {
	program := guest.Program{Args: args, Terminal: terminalSize()}
	for _, name := range []string{"TERM", "COLORTERM", "NO_COLOR"} {
		if value, set := os.LookupEnv(name); set {
			program.Env = append(program.Env, name+"="+value)
		}
	}
	for _, variable := range variables {
		name, value, set := strings.Cut(variable, "=")
		if name == "" || strings.ContainsAny(name, " \t") {
			return program, fmt.Errorf("--env %q is not a variable's name: write NAME or NAME=VALUE", name)
		}
		if !set {
			if value, set = os.LookupEnv(name); !set {
				return program, fmt.Errorf("--env %s: no such variable is set here: export it, or write %[1]s=VALUE", name)
			}
		}
		program.Env = append(program.Env, name+"="+value)
	}
	if !utf8.ValidString(strings.Join(slices.Concat(program.Args, program.Env), " ")) {
		return program, errors.New("an argument or a variable is not UTF-8: pass those bytes in a file, or on standard input")
	}
	return program, nil
}

func (c *cli) runProgram(cmd *cobra.Command, program guest.Program) error {
	folder, err := c.folder()
	if err != nil {
		return err
	}
	if here, err := workspace.CanonicalFolder("."); err == nil && strings.HasPrefix(here, folder+string(filepath.Separator)) {
		program.Dir = here
	}
	client, err := c.connect(cmd.Context())
	if err != nil {
		return err
	}
	slow := time.AfterFunc(time.Second, func() {
		if program.Terminal != nil {
			cmd.PrintErrln("Starting the workspace machine...")
		}
	})
	conn, err := client.Stream(cmd.Context(), api.Route(api.PathRun, folder), program)
	slow.Stop()
	if err != nil {
		return err
	}
	status, err := attachProcess(guest.NewProcess(conn), program.Terminal != nil)
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}
