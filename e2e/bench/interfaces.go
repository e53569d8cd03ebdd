//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"porthole/e2e/internal/rig"
)

// caller calls a tool through one of Porthole's interfaces, and returns the reply's text.
type caller func(tool string, given args) string

type timing struct {
	Page, Row    string
	Milliseconds float64
}

func measureInterfaces(l *lab) {
	got(os.Stat(manualPage)) // ci/setup installs it
	interfaces := []struct {
		name    string
		measure func(*lab, home) []timing
	}{{"stdio", overStdio}, {"shim", overShim}, {"relay", overRelay}, {"porthole call", overShell}}
	results := map[string]*table{"small": newTable(), "large": newTable()}
	for _, each := range interfaces {
		home := l.newHome()
		home.write("note.txt", "A note.")
		for _, timing := range each.measure(l, home) {
			results[timing.Page].add(timing.Row, each.name, timing.Milliseconds)
		}
		l.reset()
	}

	var starts samples
	home := l.newHome()
	for range 50 {
		starts = append(starts, milliseconds(func() { must(home.porthole("--version").Run()) }))
	}
	results["small"].print("Every interface, on a small page", fmt.Sprintf("Milliseconds. `porthole call` includes the start of its "+
		"process, which takes %s ms. The picker and browser_ask_human wait for a person, so they are left out.", figure(starts.median())))
	results["large"].print("Every interface, on a large page", "The same, on git's reference page for git-config.")
}

func exercise(call caller, siteURL string, rounds int) (timings []timing) {
	useEveryTool(call, call, siteURL+"/small") // while the spare machine starts
	for _, page := range []string{"small", "large"} {
		timed := func(row, tool string, given args) (reply string) {
			timings = append(timings, timing{page, row, milliseconds(func() { reply = call(tool, given) })})
			return reply
		}
		for range rounds {
			useEveryTool(call, func(tool string, given args) string { return timed(tool, tool, given) }, siteURL+"/"+page)
		}
		// One cheap call, many times over, shows the interface's own cost best.
		for range 100 {
			timed("browser_evaluate, 100 in a row", "browser_evaluate", args{"expression": "1"})
		}
	}
	return timings
}

func useEveryTool(call, measured caller, url string) {
	timed := func(tool string, given args) string { return measured("browser_"+tool, given) }
	timed("new_tab", args{"url": url})
	ids := regexp.MustCompile(`"id":\s*"?(\w+)`).FindAllStringSubmatch(timed("list_tabs", args{}), -1)
	timed("activate_tab", args{"id": ids[0][1]})
	timed("close_tab", args{"id": ids[1][1]})
	timed("navigate", args{"url": url + "?first"})
	timed("navigate", args{"url": url})
	for _, tool := range []string{
		"back", "forward", "reload", "snapshot", "get_text", "get_html", "get_links", "screenshot",
		"network", "network_summary", "clear_network", "console",
	} {
		timed(tool, args{})
	}
	for _, tool := range []string{"hover", "click", "inspect", "wait_for"} {
		timed(tool, args{"selector": "#add"})
	}
	timed("fill", args{"selector": "#note", "value": "tea"})
	timed("type", args{"selector": "#note", "text": " and jam"})
	timed("press_key", args{"key": "s"})
	timed("drag", args{"selector": "#card", "to": "#bin"})
	timed("steps", args{"steps": []args{{"action": "click", "selector": "#add"}, {"action": "click", "selector": "#add"}}})
	timed("upload", args{"selector": "#file", "paths": []string{"note.txt"}})
	call("browser_click", args{"selector": "#export"})
	timed("download", args{"name": "export.bin", "path": "export.bin"})
	call("browser_click", args{"selector": "#ask"})
	timed("dialog", args{"accept": true})
	timed("scroll", args{"y": 400})
	timed("emulate", args{"colorScheme": "dark"})
	call("browser_emulate", args{"reset": true})
	expect(timed("evaluate", args{"expression": `[basket.value, note.value, file.files[0].size].join()`}), "4,tea and jams,7")
}

func overStdio(l *lab, h home) []timing {
	return exercise(connect(h.porthole("mcp")).call, l.server.URL, l.rounds)
}

func overShell(l *lab, h home) []timing {
	return exercise(func(tool string, given args) string {
		return output(h.porthole("call", tool, string(got(json.Marshal(given)))))
	}, l.server.URL, l.rounds)
}

// overShim runs a copy of this program in the workspace machine, where an agent and its dev server would be.
func overShim(l *lab, h home) (timings []timing) {
	h.write("bench", string(got(os.ReadFile(got(os.Executable())))))
	must(json.Unmarshal([]byte(output(h.porthole("run", "--", "./bench", "-in-machine", "-rounds", strconv.Itoa(l.rounds)))), &timings))
	return timings
}

func measureInMachine(rounds int) {
	shim := connect(exec.Command("python3", "/mnt/bromure-meta/bromure-browser-mcp.py"))
	must(json.NewEncoder(os.Stdout).Encode(exercise(shim.call, httptest.NewServer(newSite()).URL, rounds)))
}

// overRelay goes through a real ssh and sshd, joined by a pipe. The sshd runs as a made-up user, so it needs no privileges.
func overRelay(l *lab, remote home) []timing {
	local := l.newHome()
	key := filepath.Join(local.dir, "key")
	output(local.command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key))
	users := local.write("passwd", "dev:*:1000:1000::/:/bin/sh\n")
	server := local.write("sshd_config", fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %[1]s.pub\nStrictModes no\nSetEnv %s\n",
		key, strings.Join(remote.env[1:], " ")))
	client := local.write("ssh_config", fmt.Sprintf("IdentityFile %s\nUserKnownHostsFile %[1]s.hosts\nStrictHostKeyChecking no\n"+
		"ProxyCommand bwrap --dev-bind / / --unshare-user --uid 1000 --ro-bind %s /etc/passwd /usr/sbin/sshd -i -f %s\n", key, users, server))
	local.write("ssh", fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", got(exec.LookPath("ssh")), client))
	local.env = append(local.env, "PATH="+local.dir+":"+os.Getenv("PATH"))

	agent := connect(remote.porthole("mcp"))
	must(local.porthole("relay", "dev@remote", "--remote-program", rig.Path("bin/porthole")).Start())
	await("the relay", func() bool { return remote.status().Relayed })
	return exercise(agent.call, l.server.URL, l.rounds)
}
