package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"porthole/harness/api"
	"porthole/harness/internal/workspace"
)

// version is the Git tag or commit that Go stamped the program with.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return "devel"
}

// cli holds the flags that every command shares.
type cli struct {
	workspace string
}

// folder returns the workspace's canonical folder. Desktop clients start
// servers in / or the home folder, which are nobody's project: there it
// returns "", unless --workspace names them.
func (c *cli) folder() (string, error) {
	if c.workspace != "" {
		named := c.workspace
		if rest, ok := strings.CutPrefix(named, "~/"); ok { // a client's configuration passes through no shell
			named = os.Getenv("HOME") + "/" + rest
		}
		return workspace.CanonicalFolder(named)
	}
	dir, err := workspace.CanonicalFolder(".")
	if user, _ := workspace.CanonicalFolder(os.Getenv("HOME") + "/"); dir == "/" || dir == user {
		return "", err
	}
	return dir, err
}

// folderOrRemote is folder for commands that also take --workspace ssh:HOST or http:TOKEN.
func (c *cli) folderOrRemote() (string, error) {
	if workspace.IsRemote(c.workspace) {
		return c.workspace, nil
	}
	return c.folder()
}

// connect returns a client of the harness, and starts one if none runs.
func (*cli) connect(ctx context.Context) (*api.Client, error) {
	home, err := api.FindHome()
	if err != nil {
		return nil, err
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return api.Connect(ctx, home, executable)
}

// untilSignal ends at Ctrl-C, at SIGTERM and, except under nohup, when the terminal closes.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// confirm shows a warning and asks whether to go on, unless yes has answered already.
func confirm(cmd *cobra.Command, warning string, yes bool) error {
	cmd.PrintErrln(warning)
	if yes {
		return nil
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("nothing was changed: add --yes to go on")
	}
	fmt.Fprint(cmd.ErrOrStderr(), "Go on? [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}
