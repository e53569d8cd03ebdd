//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"time"
)

func measureInterfaces(l *lab) {
	got(os.Stat(manualPage)) // ci/setup installs it
	all := newComparison(l)
	all.useEveryTool(l.server.URL + "/small")
	for began := time.Now(); time.Since(began) < spareTime; {
		all.call("browser_evaluate", args{"expression": "1"}) // An idle browser would be suspended.
	}
	all.measure(l.server.URL+"/small", 4*l.rounds).print("Every interface, on a small page", fmt.Sprintf(
		"Milliseconds over stdio, and what each other interface adds to that. Each call goes through all four in a shuffled order. "+
			"A figure is the median of those differences, with half of its 95%% confidence interval. "+
			"`porthole call` is counted without the start of its process, which takes %s ms. "+
			"The picker and browser_ask_human wait for a person, so they are left out.", figure(all.starts.median())))
	all.measure(l.server.URL+"/large", 2*l.rounds).print("Every interface, on a large page", "The same, on git's reference page for git-config.")
}

// comparison keeps a browser behind each interface in step. The others are compared with the first.
type comparison struct {
	names   []string
	routes  []route // The last is `porthole call`.
	home    home
	starts  samples
	results *table
}

func newComparison(l *lab) *comparison {
	c := &comparison{names: []string{"stdio", "shim", "relay", "porthole call"}, home: l.newHome(), results: newTable()}
	for _, start := range []func(*lab, home) route{overStdio, overShim, overRelay, overShell} {
		home := l.newHome()
		home.write("note.txt", "A note.")
		c.routes = append(c.routes, start(l, home))
	}
	return c
}

// call shuffles the routes, since what one browser still has to paint slows the next.
// The start of a process takes its turn among them, and is left out of the last one's time.
func (c *comparison) call(tool string, given args) []answer {
	answers := make([]answer, len(c.routes))
	var start float64
	for _, i := range rand.Perm(len(c.routes) + 1) {
		if i < len(c.routes) {
			answers[i] = c.routes[i](tool, given)
		} else {
			start = milliseconds(func() { output(c.home.porthole("--version")) })
		}
	}
	c.starts = append(c.starts, start)
	answers[len(answers)-1].Milliseconds -= start
	return answers
}

func (c *comparison) time(tool string, given args) []answer {
	tool = "browser_" + tool
	answers := c.call(tool, given)
	c.results.add(tool, c.names[0], answers[0].Milliseconds)
	for i := 1; i < len(answers); i++ {
		c.results.addDifference(tool, c.names[i], answers[i].Milliseconds-answers[0].Milliseconds)
	}
	return answers
}

func (c *comparison) measure(url string, passes int) *table {
	c.results = newTable()
	for range passes {
		c.useEveryTool(url)
	}
	return c.results
}

// useEveryTool leaves a new tab in place of the old, so that no route keeps a lucky renderer.
func (c *comparison) useEveryTool(url string) {
	c.time("new_tab", args{"url": url})
	ids := regexp.MustCompile(`"id":\s*"?(\w+)`).FindAllStringSubmatch(c.call("browser_list_tabs", args{})[0].Text, -1)
	old, fresh := args{"id": ids[0][1]}, args{"id": ids[1][1]}
	for range repeats {
		c.time("list_tabs", args{})
		c.time("activate_tab", old)
		c.time("activate_tab", fresh)
	}
	c.time("close_tab", old)
	c.time("navigate", args{"url": url + "?next"})
	for _, tool := range []string{"back", "forward", "reload"} {
		c.time(tool, args{})
	}
	for _, tool := range []string{
		"snapshot", "get_text", "get_html", "get_links", "screenshot", "network", "network_summary", "clear_network", "console",
	} {
		for range repeats {
			c.time(tool, args{})
		}
	}
	const actions = 3
	for run := range actions {
		c.act()
		for _, state := range c.time("evaluate", args{"expression": `[basket.value, note.value, file.files[0].size].join()`}) {
			expect(state.Text, fmt.Sprint(4*(run+1), ",tea and jams,7"))
		}
	}
}

func (c *comparison) act() {
	for _, tool := range []string{"hover", "click", "inspect", "wait_for"} {
		c.time(tool, args{"selector": "#add"})
	}
	c.time("fill", args{"selector": "#note", "value": "tea"})
	c.time("type", args{"selector": "#note", "text": " and jam"})
	c.time("press_key", args{"key": "s"})
	c.time("drag", args{"selector": "#card", "to": "#bin"})
	c.time("steps", args{"steps": []args{{"action": "click", "selector": "#add"}, {"action": "click", "selector": "#add"}}})
	c.time("upload", args{"selector": "#file", "paths": []string{"note.txt"}})
	c.call("browser_click", args{"selector": "#export"})
	c.time("download", args{"name": "export.bin", "path": "export.bin"})
	c.call("browser_click", args{"selector": "#ask"})
	c.time("dialog", args{"accept": true})
	c.time("scroll", args{"y": 400})
	c.time("emulate", args{"colorScheme": "dark"})
	c.call("browser_emulate", args{"reset": true})
}
