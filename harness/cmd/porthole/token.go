package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"porthole/harness/api"
	"porthole/harness/internal/httpmcp"
)

func (*cli) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Manage the tokens of `porthole serve --http`",
		Long:  "Manage the tokens of `porthole serve --http`.\nEach name is a workspace of its own, and only a digest of its token is kept.",
		Example: `  TOKEN=$(porthole token create ci)
  porthole settings -w http:ci set allow 172.17.0.0/16
  porthole token revoke ci`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	add := func(use, short string, args cobra.PositionalArgs, run func(httpmcp.Tokens, []string) ([]string, error)) {
		cmd.AddCommand(&cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
			home, err := api.FindHome()
			if err != nil {
				return err
			}
			lines, err := run(httpmcp.NewTokens(home), args)
			if err != nil {
				return err
			}
			for _, line := range lines {
				fmt.Fprintln(cmd.OutOrStdout(), line)
			}
			return nil
		}})
	}
	add("create NAME", "Print a new token", cobra.ExactArgs(1), func(tokens httpmcp.Tokens, args []string) ([]string, error) {
		token, err := tokens.Create(args[0])
		return []string{token}, err
	})
	add("list", "Print the tokens' names", cobra.NoArgs, func(tokens httpmcp.Tokens, _ []string) ([]string, error) {
		return tokens.Names()
	})
	add("revoke NAME", "Make a token useless at once", cobra.ExactArgs(1), func(tokens httpmcp.Tokens, args []string) ([]string, error) {
		return nil, tokens.Revoke(args[0])
	})
	return cmd
}
