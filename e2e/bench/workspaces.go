//go:build linux

package main

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"porthole/e2e/internal/proc"
	"porthole/harness/api"
)

func measureWorkspaces(l *lab) {
	results := newTable()
	home := l.newHome()
	var browsers []dialect
	for _, count := range []int{1, 4, 16} {
		for len(browsers) < count {
			b := portholeAt(home.newWorkspace())
			b.open(l.url("/small"))
			browsers = append(browsers, b)
		}
		work(browsers, spareTime) // wakes those that were suspended, while the spare machine starts
		column, span := fmt.Sprint(count), time.Duration(l.rounds)*time.Second
		calls := work(browsers, span)
		memory := proc.MiB(l.processes()...)
		results.add("calls a second, in all", column, float64(len(calls))/span.Seconds())
		results.add("a call, ms", column, calls...)
		results.add("memory in all, MiB", column, memory)
		results.add("memory for each, MiB", column, memory/float64(count))
		results.add("the harness's memory, MiB", column, proc.MiB(home.status().PID))
	}
	results.print("Workspaces at once", "Each agent clicks, fills and takes a snapshot without a pause. Memory includes the spare machine.")
}

// work keeps every browser busy for a while, and returns the time of each call.
func work(browsers []dialect, span time.Duration) samples {
	end := time.Now().Add(span)
	times := make([]samples, len(browsers))
	var agents sync.WaitGroup
	for i, b := range browsers {
		agents.Go(func() {
			calls := []func(){func() { b.click("#add") }, func() { b.fill("#note", fmt.Sprint(len(times[i]))) }, func() { b.snapshot() }}
			for n := 0; time.Now().Before(end); n++ {
				times[i] = append(times[i], milliseconds(calls[n%len(calls)]))
			}
		})
	}
	agents.Wait()
	return slices.Concat(times...)
}

func measureIdle(l *lab) {
	home := l.newHome()
	portholeAt(home).open(l.url("/small"))
	await("the browser to be suspended", func() bool {
		time.Sleep(time.Second)
		return home.status().Workspaces[0].Browser == api.BrowserSuspended
	})

	const span = 10 * time.Second
	processes := l.processes()
	before := proc.CPU(processes...)
	time.Sleep(span)
	results := newTable()
	results.add("CPU, % of a core", "all processes", 100*(proc.CPU(processes...)-before).Seconds()/span.Seconds())
	results.add("memory, MiB", "all processes", proc.MiB(processes...))
	results.print("Idle", "A connected agent, a suspended browser and the spare machine, over 10 s.")
}
