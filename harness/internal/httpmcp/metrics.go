package httpmcp

import (
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"

	"porthole/harness/api"
	"porthole/harness/internal/workspace"
)

// writeMetrics writes Prometheus's text format. No label comes from a client,
// and none names a workspace.
func writeMetrics(w http.ResponseWriter, workspaces *workspace.Manager) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	family := func(name, kind, help string) { fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind) }
	gauge := func(name, help string, value any) {
		family(name, "gauge", help)
		fmt.Fprintln(w, name, value)
	}

	list, agents, browsers := workspaces.List(), 0, map[api.BrowserState]int{}
	for _, workspace := range list {
		status := workspace.Status()
		agents += status.Agents
		browsers[status.Browser]++
	}
	gauge("porthole_workspaces", "Open workspaces.", len(list))
	gauge("porthole_agents", "Connected agents.", agents)
	gauge("porthole_browsers_limit", "The most browsers at once.", workspaces.MaxBrowsers())
	family("porthole_browsers", "gauge", "Browsers that workspaces have, by state.")
	for _, state := range []api.BrowserState{api.BrowserStarting, api.BrowserRunning, api.BrowserSuspended} {
		fmt.Fprintf(w, "porthole_browsers{state=%q} %d\n", state, browsers[state])
	}

	calls := workspaces.Calls()
	tools := slices.Sorted(maps.Keys(calls))
	family("porthole_tool_calls_total", "counter", "Tool calls, by tool and outcome.")
	for _, tool := range tools {
		fmt.Fprintf(w, "porthole_tool_calls_total{tool=%q,outcome=\"ok\"} %d\n", tool, calls[tool].Succeeded)
		fmt.Fprintf(w, "porthole_tool_calls_total{tool=%q,outcome=\"error\"} %d\n", tool, calls[tool].Failed)
	}
	family("porthole_tool_seconds_total", "counter", "Time spent in tool calls.")
	for _, tool := range tools {
		fmt.Fprintf(w, "porthole_tool_seconds_total{tool=%q} %g\n", tool, calls[tool].Took.Seconds())
	}

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	gauge("porthole_memory_bytes", "Memory that the harness holds, without its machines.", memory.Sys-memory.HeapReleased)
	gauge("porthole_goroutines", "Goroutines in the harness.", runtime.NumGoroutine())
}
