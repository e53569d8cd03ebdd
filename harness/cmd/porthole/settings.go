package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"porthole/harness/api"
	"porthole/harness/internal/settings"
	"porthole/harness/internal/workspace"
)

func (c *cli) settingsCommand() *cobra.Command {
	var asJSON, yes bool
	list := &cobra.Command{
		Use:   "settings",
		Short: "Show or change the workspace's settings",
		Long:  "Show or change the workspace's settings.\nThey are kept outside its folder, and take effect at once.",
		Example: `  porthole settings
  porthole settings set ports 3000,8000
  porthole settings set allow 10.0.0.0/8,staging.internal
  porthole settings set stay_signed_in true --yes`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, _, store, err := c.settingsStore()
			if err != nil {
				return err
			}
			loaded, err := store.Load()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), settingValues(loaded))
			}
			printSettings(cmd.OutOrStdout(), "This workspace: "+store.Own, loaded, false)
			fmt.Fprintln(cmd.OutOrStdout())
			printSettings(cmd.OutOrStdout(), "Every workspace: "+store.Shared, loaded, true)
			return nil
		},
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	list.PersistentFlags().BoolVarP(&yes, "yes", "y", false, "agree to a setting's warning")
	list.AddCommand(&cobra.Command{
		Use:               "set KEY VALUE",
		Short:             "Change a setting",
		Long:              "Change a setting. A list is separated by commas or spaces, and \"\" empties it.",
		Example:           "  porthole settings set ports 3000,8000\n  porthole settings set teardown_after 20m",
		ValidArgsFunction: completeSetting,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && strings.Contains(args[0], "=") {
				args = strings.SplitN(args[0], "=", 2)
			}
			if len(args) < 2 {
				return usageError{errors.New("give a key and a value, such as: porthole settings set ports 3000")}
			}
			return c.changeSetting(cmd, args[0], strings.Join(args[1:], " "), yes)
		},
	})
	return list
}

func (c *cli) settingsStore() (home api.Home, folder string, store settings.Store, err error) {
	if home, err = api.FindHome(); err == nil {
		folder, err = c.folderOrRemote()
	}
	return home, folder, settings.NewStore(home, workspace.ID(folder)), err
}

func (c *cli) changeSetting(cmd *cobra.Command, key, value string, yes bool) error {
	home, _, store, err := c.settingsStore()
	if err != nil {
		return err
	}
	proposed, _ := store.Load() // the change may be what mends the file
	before, _ := proposed.Get(key)
	if err := proposed.Set(key, value); err != nil {
		return usageError{err}
	}
	after, _ := proposed.Get(key)
	if after.Warning != "" && settings.Format(after) != settings.Format(before) {
		if err := confirm(cmd, after.Warning, yes); err != nil {
			return err
		}
	}
	if err := store.Set(key, value); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s = %s\n", after.Key, settings.Format(after))
	if err := api.NewClient(home).ReloadSettings(cmd.Context()); !errors.Is(err, api.ErrNotRunning) {
		return err
	}
	return nil
}

func settingValues(s settings.Settings) map[string]any {
	values := map[string]any{}
	for _, setting := range s.List() {
		values[setting.Key] = setting.Value
	}
	return values
}

func printSettings(out io.Writer, heading string, s settings.Settings, shared bool) {
	fmt.Fprintln(out, "#", heading)
	for _, setting := range s.List() {
		if setting.Shared == shared {
			fmt.Fprintf(out, "%-33s # %s\n", setting.Key+" = "+settings.Format(setting), setting.Help)
		}
	}
}

func completeSetting(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []cobra.Completion
	for _, setting := range settings.Defaults().List() {
		if len(args) == 0 {
			choices = append(choices, cobra.CompletionWithDesc(setting.Key, setting.Help))
		} else if _, isSwitch := setting.Value.(bool); isSwitch && len(args) == 1 && args[0] == setting.Key {
			choices = append(choices, "true", "false")
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
