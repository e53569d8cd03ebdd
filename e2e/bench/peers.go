//go:build linux

package main

import (
	"fmt"
	"strings"
	"time"

	"porthole/e2e/internal/proc"
)

const repeats = 7

// spareTime is long enough for the machine that replaces a claimed one to have booted.
const spareTime = 7 * time.Second

type contender struct {
	name  string
	start func(*lab) browser
}

func measurePeers(l *lab) {
	contenders := []contender{
		{"Porthole", startPorthole}, {"agent-browser", startAgentBrowser}, {"Playwright MCP", startPlaywright},
		{"DevTools MCP", startDevTools}, {"bare CDP", startBare},
	}
	results := newTable()
	for round := range l.rounds {
		for _, each := range rotated(contenders, round) {
			b := measureStart(l, results, each)
			measureCalls(l, results, each.name, b)
			measureTask(l, results, each.name, b)
			if each.name == "Porthole" {
				time.Sleep(spareTime)
			}
			results.add("memory, MiB", each.name, proc.MiB(l.processes()...))
			measureTables(l, results, each.name, b)
			l.reset()
		}
	}
	results.addRatio("Porthole ÷ best peer", "Porthole", "agent-browser", "Playwright MCP", "DevTools MCP")
	results.print("Beside the peers", "Medians, with the 95th percentile in brackets. "+
		"Memory is the proportional set size of all of a server's processes, Porthole's spare machine included.")
}

func measureStart(l *lab, results *table, c contender) browser {
	results.time("start to first page, ms", c.name, 1, func(int) { c.start(l).open(l.url("/")) })
	l.reset()

	b := c.start(l)
	if server, ok := b.(dialect); ok {
		results.add("tool list, bytes", c.name, float64(server.toolListBytes()))
	}
	time.Sleep(3 * time.Second) // the model thinks
	results.time("first page, 3 s after start, ms", c.name, 1, func(int) { b.open(l.url("/")) })
	time.Sleep(time.Second) // what a start leaves to the background does not count against the calls
	return b
}

func measureCalls(l *lab, results *table, name string, b browser) {
	var form string
	results.time("navigate, ms", name, repeats, func(run int) { b.open(l.url(fmt.Sprint("/?visit=", run))) })
	results.time("snapshot of the form, ms", name, repeats, func(int) { form = b.snapshot() })
	button, field := b.ref(form, "Add one"), b.ref(form, "Town")
	results.time("click, ms", name, repeats, func(int) { b.click(button) })
	results.time("fill, ms", name, repeats, func(run int) { b.fill(field, fmt.Sprint("Town ", run+1)) })
	results.time("evaluate, ms", name, repeats, func(int) { b.evaluate("6 * 7") })
	results.time("screenshot, ms", name, repeats, func(int) { b.screenshot() })
	expect(b.evaluate(`basket.value + ' in ' + join.town.value`), fmt.Sprintf("%d in Town %[1]d", repeats))
}

func measureTask(l *lab, results *table, name string, b browser) {
	server, speaksMCP := b.(dialect)
	for run := range 3 {
		if speaksMCP {
			server.textBytes = 0
		}
		results.time("sign-up task, ms", name, 1, func(int) { signUp(b, l.url(fmt.Sprint("/?member=", run))) })
		expect(l.site.nextReport(), "Ada Byron|ada@example.test|London|correct horse|on")
		if speaksMCP {
			results.add("sign-up task, bytes", name, float64(server.textBytes))
		}
	}
}

// signUp acts as an agent does: it takes a snapshot only when the last reply lacks what it needs.
func signUp(b browser, url string) {
	showing := func(wanted, reply string) string {
		for tries := 0; tries < 100 && !strings.Contains(reply, wanted); tries++ {
			reply = b.snapshot()
		}
		expect(reply, wanted)
		return reply
	}
	form := showing("Sign up", b.open(url))
	b.fill(b.ref(form, "Your name"), "Ada Byron")
	b.fill(b.ref(form, "Email"), "ada@example.test")
	b.fill(b.ref(form, "Town"), "London")
	b.fill(b.ref(form, "Password"), "correct horse")
	b.click(b.ref(form, "I agree"))
	showing("Your account is ready", b.click(b.ref(form, "Sign up")))
	b.screenshot()
}

func measureTables(l *lab, results *table, name string, b browser) {
	b.open(l.url("/rows/100"))
	whole := b.snapshot()
	expect(whole, "Household 99")
	results.add("snapshot of 100 rows, bytes", name, float64(len(whole)))
	b.open(l.url("/rows/2000"))
	results.time("snapshot of 2,000 rows, ms", name, 2, func(int) { b.snapshot() })
}
