package tools

import (
	"context"

	"porthole/harness/internal/browser/logs"
)

type networkArguments struct {
	Hostname   string `json:"hostname"`
	Method     string `json:"method"`
	Status     string `json:"status" doc:"404, 4xx or failed"`
	URLPattern string `json:"urlPattern"`
	Limit      int    `json:"limit"`
	Format     string `json:"format" enum:"summary,full"`
	ID         int    `json:"id"`
	onTab
}

type consoleArguments struct {
	Level string `json:"level" enum:"error,warn,log,info,debug,all"`
	Clear bool   `json:"clear"`
	onTab
}

func logTools() []tool {
	return []tool{
		tabTool("browser_network", "The newest requests. A row's id gives its headers and bodies.",
			func(ctx context.Context, c *call, in networkArguments) (string, error) {
				return c.visit.Tab.Log().Network(ctx, c.visit.Place().Network, logs.Query{
					Hostname: in.Hostname, Method: in.Method, Status: in.Status, URLPattern: in.URLPattern,
					Limit: in.Limit, Full: in.Format == "full", ID: in.ID,
				})
			}).reading(),
		tabTool("browser_network_summary", "Request counts, the failures and the slowest.",
			func(_ context.Context, c *call, _ onTab) (string, error) {
				return c.visit.Tab.Log().NetworkSummary(c.visit.Place().Network), nil
			}).reading(),
		tabTool("browser_clear_network", "Empty the request log.",
			func(_ context.Context, c *call, _ onTab) (string, error) {
				c.visit.Place().Network = c.visit.Tab.Log().Mark()
				return "Cleared the request log.", nil
			}),
		tabTool("browser_console", "Console messages and exceptions, with source lines.", console).reading(),
	}
}

func console(ctx context.Context, c *call, in consoleArguments) (string, error) {
	log, place := c.visit.Tab.Log(), c.visit.Place()
	// Marked first, so that a message which arrives meanwhile is shown twice rather than never.
	now := log.Mark()
	words, err := log.Console(ctx, place.Console, in.Level)
	if in.Clear && err == nil {
		if place.Console = now; in.Level != "" && in.Level != "all" {
			words += "\n(Cleared the messages of every level.)"
		}
	}
	return words, err
}
