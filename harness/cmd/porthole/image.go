package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"porthole/harness/api"
	"porthole/harness/internal/machine/drivers"
	"porthole/harness/internal/machine/sandbox"
	"porthole/images/build"
	"porthole/images/install"
	"porthole/images/manifest"
)

func (c *cli) imageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "image",
		Short: "Build, install or show the image that VMs boot",
		Long:  "Build, install or show the image that VMs boot. The sandbox driver needs none.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(imageBuildCommand(), c.imageInstallCommand(), imageStatusCommand())
	return cmd
}

func imageBuildCommand() *cobra.Command {
	var arch string
	cmd := &cobra.Command{
		Use:     "build DIR",
		Short:   "Build the image from Debian's packages, into a folder",
		Long:    "Build the image from Debian's packages, into a folder.\nIt needs Debian or Ubuntu and 3 GB of scratch space, but not root.",
		Example: "  porthole image build out && porthole image install out\n  porthole image build --arch arm64 out",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			built, err := build.Build(ctx, args[0], arch, cmd.ErrOrStderr())
			if err == nil {
				printImage(cmd.OutOrStdout(), built, args[0])
			}
			return err
		},
	}
	cmd.Flags().StringVar(&arch, "arch", runtime.GOARCH, "the `ARCH` of the computers that will run it: "+strings.Join(build.Architectures(), " or "))
	_ = cmd.RegisterFlagCompletionFunc("arch", cobra.FixedCompletions(build.Architectures(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (c *cli) imageInstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install [URL|DIR]",
		Short: "Install the image from a URL or a folder",
		Long: "Install the image from a URL or a folder, or else from the setting image_source.\n" +
			"A download that was cut continues. Running machines keep the image that they have.",
		Example: "  porthole image install ./out\n  porthole image install",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			home, source, err := c.imageSource(args)
			if err != nil {
				return err
			}
			progress := progressPrinter{out: os.Stderr}
			image, err := install.Store{Dir: home.ImageDir()}.Install(ctx, source, progress.show)
			progress.clear()
			if err != nil {
				return err
			}
			printImage(cmd.OutOrStdout(), image.Manifest, image.Dir)
			if status, err := api.NewClient(home).Status(ctx); err == nil && status.Driver == sandbox.Name && drivers.CheckHypervisor() == nil {
				cmd.PrintErrln("The running harness keeps the sandbox driver. After `porthole stop`, the next one uses VMs.")
			}
			return nil
		},
	}
}

func (c *cli) imageSource(args []string) (api.Home, string, error) {
	home, _, store, err := c.settingsStore()
	if err != nil || len(args) == 1 {
		return home, strings.Join(args, ""), err
	}
	loaded, err := store.Load()
	return home, loaded.ImageSource, err
}

func imageStatusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the installed image",
		Long:    "Show the installed image. The exit status is 1 if there is none.",
		Example: "  porthole image status\n  porthole image status --json | jq -r .versions.chromium",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := api.FindHome()
			if err != nil {
				return err
			}
			image, err := install.Store{Dir: home.ImageDir()}.Current()
			switch {
			case asJSON && errors.Is(err, install.ErrNotInstalled):
				fmt.Fprintln(cmd.OutOrStdout(), `{"installed":false}`)
			case err == nil && asJSON:
				return printJSON(cmd.OutOrStdout(), struct {
					Installed bool `json:"installed"`
					install.Image
				}{true, image})
			case err == nil:
				printImage(cmd.OutOrStdout(), image.Manifest, image.Dir)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printImage(out io.Writer, m manifest.Manifest, dir string) {
	const megabyte = 1_000_000
	fmt.Fprintf(out, "Image      %s, built %s\n", m.Arch, m.Built.Format(time.DateOnly))
	fmt.Fprintf(out, "Size       %d MB to download, %d MB installed\n", m.Archive.Size/megabyte, m.UnpackedSize()/megabyte)
	fmt.Fprintf(out, "SHA-256    %s\n", m.Archive.SHA256)
	fmt.Fprintf(out, "Folder     %s\n", dir)
	for _, name := range slices.Sorted(maps.Keys(m.Versions)) {
		fmt.Fprintf(out, "%-10s %s\n", name, m.Versions[name])
	}
}
