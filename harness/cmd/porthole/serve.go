package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"porthole/harness/api"
	"porthole/harness/internal/control"
	"porthole/harness/internal/httpmcp"
	"porthole/harness/internal/machine/drivers"
	"porthole/harness/internal/workspace"
)

func (c *cli) serveCommand() *cobra.Command {
	var (
		onDemand bool
		http     httpmcp.Options
	)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the harness in the foreground",
		Long: `Run the harness in the foreground, until a signal or ` + "`porthole stop`" + `.

Other commands start a harness by themselves, which exits when it is unused.

With --http it also serves MCP's streamable HTTP at /mcp, to clients that bring a
token from ` + "`porthole token create`" + `, and /healthz and /metrics beside it.`,
		Example: `  porthole serve
  porthole serve --http 127.0.0.1:5831
  porthole serve --http :5831 --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := http.Check(); err != nil {
				return usageError{err}
			}
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			if !onDemand {
				return serve(ctx, serveOptions{http: http, echo: cmd.ErrOrStderr(), listening: func() {}})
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
	cmd.Flags().StringVar(&http.Address, "http", "", "serve MCP over HTTP at `ADDR`; beyond loopback it needs TLS")
	cmd.Flags().StringVar(&http.CertFile, "tls-cert", "", "the certificate chain, a PEM `FILE`")
	cmd.Flags().StringVar(&http.KeyFile, "tls-key", "", "its private key, a PEM `FILE`")
	cmd.Flags().StringSliceVar(&http.Hosts, "allow-host", nil, "a `NAME` that clients may use, besides loopback's and the certificate's")
	cmd.Flags().BoolVar(&onDemand, api.OnDemandFlag, false, "")
	_ = cmd.Flags().MarkHidden(api.OnDemandFlag)
	return cmd
}

type serveOptions struct {
	onDemand  bool
	http      httpmcp.Options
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
	slog.SetDefault(log)
	defer func() { log.Info("stopped", "error", err) }()

	driver, err := drivers.Choose(driverConfig(home))
	if err != nil {
		return err
	}
	workspaces := workspace.NewManager(workspace.Config{Home: home, Driver: driver, Version: version(), Log: log})
	defer func() { err = errors.Join(err, workspaces.Close()) }()

	if options.http.Address != "" {
		server, err := httpmcp.Start(options.http, workspaces)
		if err != nil {
			return err
		}
		defer server.Close()
	}
	listener, err := api.ListenUnix(home.Socket())
	if err != nil {
		return err
	}
	defer os.Remove(home.Socket())
	executable, _ := os.Executable()
	harness := api.Harness{
		PID: os.Getpid(), Version: version(), Built: api.BuildTime(executable), Started: time.Now(),
		OnDemand: options.onDemand, Driver: driver.Name(), Isolation: drivers.Isolation(driver),
	}
	options.listening()
	log.Info("listening", "socket", home.Socket(), "pid", harness.PID, "version", harness.Version, "driver", harness.Driver)
	return control.New(harness, workspaces).Serve(ctx, listener)
}

func driverConfig(home api.Home) drivers.Config {
	return drivers.Config{Name: os.Getenv("PORTHOLE_DRIVER"), ImageDir: home.ImageDir(), RunDir: home.RunDir()}
}
