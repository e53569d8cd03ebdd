//go:build linux

package main

import (
	"os"
	"regexp"
	"runtime"
	"strings"
)

// browser is what every contender can do. Each method returns the reply's text.
type browser interface {
	open(url string) string
	snapshot() string
	ref(snapshot, name string) string
	click(ref string) string
	fill(ref, value string) string
	evaluate(expression string) string
	screenshot() string
}

// dialect is how one MCP server spells those verbs.
type dialect struct {
	*client
	openTool, snapshotTool, clickTool, fillTool, evaluateTool, screenshotTool string
	refKey, valueKey, scriptKey                                               string
	refPattern, refPrefix                                                     string
	wantsFunction                                                             bool
	snapshotArgs, screenshotArgs                                              args
}

func (d dialect) open(url string) string  { return d.call(d.openTool, args{"url": url}) }
func (d dialect) snapshot() string        { return d.call(d.snapshotTool, d.snapshotArgs) }
func (d dialect) click(ref string) string { return d.call(d.clickTool, args{d.refKey: ref}) }
func (d dialect) screenshot() string      { return d.call(d.screenshotTool, d.screenshotArgs) }

func (d dialect) fill(ref, value string) string {
	return d.call(d.fillTool, args{d.refKey: ref, d.valueKey: value})
}

func (d dialect) evaluate(expression string) string {
	if d.wantsFunction {
		expression = "() => (" + expression + ")"
	}
	return d.call(d.evaluateTool, args{d.scriptKey: expression})
}

func (d dialect) ref(snapshot, name string) string {
	expect(snapshot, `"`+name+`"`)
	line := regexp.MustCompile(`.*(button|box) "` + name + `".*`).FindString(snapshot)
	return d.refPrefix + regexp.MustCompile(d.refPattern).FindStringSubmatch(line)[1]
}

func portholeAt(h home) dialect {
	return dialect{
		client:   connect(h.porthole("mcp")),
		openTool: "browser_navigate", snapshotTool: "browser_snapshot", clickTool: "browser_click", fillTool: "browser_fill",
		evaluateTool: "browser_evaluate", screenshotTool: "browser_screenshot",
		refKey: "selector", valueKey: "value", scriptKey: "expression", refPattern: `(@e\d+)`,
	}
}

func startPorthole(l *lab) browser { return portholeAt(l.newHome()) }

// The peers run with their defaults, but headless and with the same Chromium. They
// are root here, so they run without Chromium's sandbox, which Porthole keeps.

func startPlaywright(l *lab) browser {
	return dialect{
		client: connect(l.newHome().command("node", npmFile("@playwright/mcp/cli.js"),
			"--headless", "--isolated", "--no-sandbox", "--executable-path", l.chromium)),
		openTool: "browser_navigate", snapshotTool: "browser_snapshot", clickTool: "browser_click", fillTool: "browser_type",
		evaluateTool: "browser_evaluate", screenshotTool: "browser_take_screenshot",
		refKey: "target", valueKey: "text", scriptKey: "function", refPattern: `ref=(\w+)`,
		wantsFunction: true, screenshotArgs: args{"scale": "css"},
	}
}

func startDevTools(l *lab) browser {
	server := l.newHome().command("node", npmFile(".bin/chrome-devtools-mcp"), "--headless", "--isolated", "--executable-path", l.chromium,
		"--chrome-arg=--no-sandbox", "--no-page-id-routing", "--no-usage-statistics", "--no-performance-crux")
	server.Env = append(server.Env, "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1")
	return dialect{
		client:   connect(server),
		openTool: "navigate_page", snapshotTool: "take_snapshot", clickTool: "click", fillTool: "fill",
		evaluateTool: "evaluate_script", screenshotTool: "take_screenshot",
		refKey: "uid", valueKey: "value", scriptKey: "function", refPattern: `uid=(\w+)`, wantsFunction: true,
	}
}

func startAgentBrowser(l *lab) browser {
	program := npmFile("agent-browser/bin/agent-browser-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	must(os.Chmod(program, 0o755)) // the job of its install script, which is not run
	home := l.newHome()
	server := home.command(program, "mcp")
	server.Env = append(server.Env,
		"AGENT_BROWSER_EXECUTABLE_PATH="+l.chromium, "AGENT_BROWSER_ARGS=--no-sandbox", "AGENT_BROWSER_SOCKET_DIR="+home.dir)
	return dialect{
		client:   connect(server),
		openTool: "agent_browser_open", snapshotTool: "agent_browser_snapshot", clickTool: "agent_browser_click", fillTool: "agent_browser_fill",
		evaluateTool: "agent_browser_eval", screenshotTool: "agent_browser_screenshot",
		refKey: "selector", valueKey: "text", scriptKey: "script", refPattern: `ref=(\w+)`, refPrefix: "@",
		snapshotArgs: args{"interactive": false}, // its default leaves out the page's text
	}
}
