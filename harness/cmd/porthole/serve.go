package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"gopkg.in/natefinch/lumberjack.v2"

	"porthole/harness/api"
	"porthole/harness/internal/control"
	"porthole/harness/internal/machine/drivers"
	"porthole/harness/internal/machine/sandbox"
	"porthole/harness/internal/workspace"
)

// The log takes at most twice this: the file and the one before it.
const logMegabytes = 5

func (c *cli) serveCommand() *cobra.Command {
	var onDemand bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the harness in the foreground",
		Long: `Run the harness in the foreground, until a signal or ` + "`porthole stop`" + `.

Other commands start a harness by themselves, which exits when it is unused.`,
		Example: `  porthole serve`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			if !onDemand {
				return serve(ctx, serveOptions{echo: cmd.ErrOrStderr(), listening: func() {}})
			}
			syscall.CloseOnExec(api.ReadyFD)
			report := os.NewFile(api.ReadyFD, "report")
			err := serve(ctx, serveOptions{onDemand: true, echo: io.Discard, listening: func() { _ = report.Close() }})
			if err != nil {
				_, _ = report.WriteString(err.Error())
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&onDemand, api.OnDemandFlag, false, "")
	_ = cmd.Flags().MarkHidden(api.OnDemandFlag)
	return cmd
}

type serveOptions struct {
	onDemand  bool
	echo      io.Writer // gets a copy of the log
	listening func()
}

func serve(ctx context.Context, options serveOptions) (err error) {
	home, err := api.FindHome()
	if err != nil {
		return err
	}
	ownership, err := home.Own(ctx)
	if err != nil {
		return err
	}
	defer ownership.Close()
	log, logFile, err := openLog(home, options.echo)
	if err != nil {
		return err
	}
	defer logFile.Close()
	defer func() { log.Info("stopped", "error", err) }()

	driver, err := drivers.Choose(driverConfig(home))
	if err != nil {
		return err
	}
	workspaces := workspace.NewManager(workspace.Config{Home: home, Driver: driver, Version: version(), Log: log})
	defer func() { err = errors.Join(err, workspaces.Close()) }()

	listener, err := api.ListenUnix(home.Socket())
	if err != nil {
		return err
	}
	defer os.Remove(home.Socket())
	executable, _ := os.Executable()
	harness := api.Harness{
		PID: os.Getpid(), Version: version(), Built: api.BuildTime(executable), Started: time.Now(),
		OnDemand: options.onDemand, Driver: driver.Name(), Isolation: isolation(driver.Name()),
	}
	options.listening()
	log.Info("listening", "socket", home.Socket(), "pid", harness.PID, "version", harness.Version, "driver", harness.Driver)
	return control.New(harness, workspaces).Serve(ctx, listener)
}

func driverConfig(home api.Home) drivers.Config {
	return drivers.Config{Name: os.Getenv("PORTHOLE_DRIVER"), ImageDir: home.ImageDir(), RunDir: home.RunDir()}
}

func isolation(driver string) string {
	if driver == sandbox.New().Name() {
		return "namespaces of its own, on the host's kernel"
	}
	return "a virtual machine with a kernel of its own"
}

// openLog also sends a crash's stack to a file, since a harness started on
// demand has no standard error.
func openLog(home api.Home, echo io.Writer) (*slog.Logger, io.Closer, error) {
	dir := filepath.Dir(home.LogFile())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	crashFile := filepath.Join(dir, "crash.log")
	if info, err := os.Stat(crashFile); err == nil && info.Size() > 0 {
		_ = os.Rename(crashFile, filepath.Join(dir, "crash.old.log"))
	}
	crashes, err := os.OpenFile(crashFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, nil, err
	}
	if err := errors.Join(debug.SetCrashOutput(crashes, debug.CrashOptions{}), crashes.Close()); err != nil {
		return nil, nil, err
	}
	file := &lumberjack.Logger{Filename: home.LogFile(), MaxSize: logMegabytes, MaxBackups: 1}
	return slog.New(slog.NewMultiHandler(slog.NewJSONHandler(file, nil), slog.NewTextHandler(echo, nil))), file, nil
}
