package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"porthole/harness/api"
)

func (c *cli) callCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "call TOOL [JSON | KEY=VALUE...] [TOOL ...]",
		Short: "Call tools from a shell or a script",
		Long: `Call one tool or several, in order, and print their replies.

Arguments are one JSON object (- reads it from standard input), or KEY=VALUE
words. A tool's "browser_" may be left out. ` + "`porthole tools`" + ` lists them.

A workspace's calls share one browser and one current tab. The first tool that
fails ends the command with status 1.`,
		Example: `  porthole call navigate url=localhost:5173 screenshot path=home.png
  porthole call fill selector=label=Email value=ada@example.com click 'selector=text=Sign up'
  porthole call browser_evaluate '{"expression": "document.title"}'`,
		ValidArgsFunction: completeCall,
		RunE: func(cmd *cobra.Command, args []string) error {
			calls, err := parseCalls(args, cmd.InOrStdin())
			if err != nil {
				return usageError{err}
			}
			folder, err := c.folder()
			if err != nil {
				return err
			}
			client, err := c.connect(cmd.Context())
			if err != nil {
				return err
			}
			for _, call := range calls {
				call.Folder = folder
				result, err := client.Call(cmd.Context(), call)
				if err != nil {
					return err
				}
				if err := printResult(cmd, call, result, asJSON); err != nil {
					return err
				}
				if result.IsError {
					return exitFailure
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each result as a line of JSON, with images in base64")
	return cmd
}

func printResult(cmd *cobra.Command, call api.CallRequest, result api.CallResult, asJSON bool) error {
	if asJSON {
		return printJSON(cmd.OutOrStdout(), result)
	}
	out := cmd.OutOrStdout()
	if result.IsError {
		out = cmd.ErrOrStderr()
	}
	for i, block := range result.Content {
		to := out
		if i == 0 && opensWithNews(result) {
			to = cmd.ErrOrStderr()
		}
		if err := printBlock(to, block, savesImage(call)); err != nil {
			return err
		}
	}
	return nil
}

// opensWithNews reports whether the first block holds notices and late effects, which are no part of a script's value.
func opensWithNews(result api.CallResult) bool {
	return len(result.Content) > 1 && strings.HasSuffix(result.Content[0].Text, "\n")
}

func printBlock(out io.Writer, block api.Content, saved bool) (err error) {
	switch {
	case block.Type == "text":
		_, err = fmt.Fprintln(out, strings.TrimSuffix(block.Text, "\n"))
	case !saved:
		_, err = fmt.Fprintf(out, "[%s, %d bytes, not saved: add path=FILE]\n", block.MIMEType, len(block.Data))
	}
	return err
}
