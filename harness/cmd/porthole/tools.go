package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"porthole/harness/internal/tools"
)

func (*cli) toolsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "tools [TOOL...]",
		Short:             "List the tools, or describe some",
		Example:           "  porthole tools\n  porthole tools click fill",
		ValidArgsFunction: completeTool,
		RunE: func(cmd *cobra.Command, names []string) error {
			list := tools.List()
			if len(names) > 0 {
				list = nil
			}
			for _, name := range names {
				tool, err := findTool(toolName(name))
				if err != nil {
					return usageError{err}
				}
				list = append(list, tool)
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), list)
			}
			for _, tool := range list {
				printTool(cmd.OutOrStdout(), tool, len(names) > 0)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the tools as MCP lists them")
	return cmd
}

func printTool(out io.Writer, tool *mcp.Tool, inFull bool) {
	schema := schemaOf(tool)
	words := []string{strings.TrimPrefix(tool.Name, toolPrefix)}
	for _, key := range schema.keys() {
		if slices.Contains(schema.Required, key) {
			words = append(words, key+"=")
		} else {
			words = append(words, "["+key+"=]")
		}
	}
	fmt.Fprintf(out, "%s\n    %s\n", strings.Join(words, " "), tool.Description)
	if !inFull {
		return
	}
	for _, key := range schema.keys() {
		property := schema.Properties[key]
		about := strings.TrimSpace(strings.Join(property.Enum, ", ") + " " + property.Description)
		fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("    %-12s %-8s %s", key, property.Type, about), " "))
	}
}

// inputSchema is as much of a tool's JSON Schema as the command line needs.
type inputSchema struct {
	Required   []string
	Properties map[string]struct {
		Type, Description string
		Enum              []string
	}
}

func schemaOf(tool *mcp.Tool) (schema inputSchema) {
	encoded, _ := json.Marshal(tool.InputSchema) // it is sent as JSON to every client
	_ = json.Unmarshal(encoded, &schema)
	return schema
}

// keys puts the required ones first.
func (s inputSchema) keys() []string {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(key string) bool { return slices.Contains(s.Required, key) })
	return slices.Concat(s.Required, optional)
}

func findTool(name string) (*mcp.Tool, error) {
	distance := func(tool *mcp.Tool) int { return levenshtein.ComputeDistance(name, tool.Name) }
	closest := slices.MinFunc(tools.List(), func(a, b *mcp.Tool) int { return distance(a) - distance(b) })
	switch {
	case closest.Name == name:
		return closest, nil
	case distance(closest) <= 2:
		return nil, fmt.Errorf("there is no tool %.60q. Did you mean %s?", name, closest.Name)
	default:
		return nil, fmt.Errorf("there is no tool %.60q: `porthole tools` lists them. An argument is written KEY=VALUE", name)
	}
}

func takesList(name, key string) bool {
	tool, err := findTool(name)
	return err == nil && schemaOf(tool).Properties[key].Type == "array"
}

func completeTool(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var choices []cobra.Completion
	for _, tool := range tools.List() {
		choices = append(choices, cobra.CompletionWithDesc(strings.TrimPrefix(tool.Name, toolPrefix), tool.Description))
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}

// completeCall offers the keys of the last tool named, and the tools that may follow it.
func completeCall(cmd *cobra.Command, words []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	for _, word := range slices.Backward(words) {
		tool, err := findTool(toolName(word))
		if err != nil {
			continue
		}
		var keys []cobra.Completion
		for _, key := range schemaOf(tool).keys() {
			if strings.HasPrefix(key, typed) {
				keys = append(keys, key+"=")
			}
		}
		if len(keys) > 0 {
			return keys, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		break
	}
	return completeTool(cmd, words, typed)
}
