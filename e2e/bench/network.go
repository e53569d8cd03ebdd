//go:build linux

package main

import (
	"fmt"
	"strings"
	"time"

	"porthole/e2e/internal/proc"
)

func measureNetwork(l *lab) {
	measureModules(l)
	l.reset()
	measureTransfers(l)
}

const modules = 1000

// writeApp writes a tree of modules, in which each counts itself and up to ten below it.
func writeApp(app home) {
	app.write("index.html", `<!doctype html><link rel=icon href=data:,><script>const app = Promise.withResolvers()</script>
		<script type=module>import count from '/m0.js'; app.resolve(count + ' modules at ' + Date.now())</script>`)
	for i := range modules {
		var source strings.Builder
		sum := "1"
		for child := 10*i + 1; child <= 10*i+10 && child < modules; child++ {
			fmt.Fprintf(&source, "import m%d from './m%[1]d.js';\n", child)
			sum += fmt.Sprint(" + m", child)
		}
		app.write(fmt.Sprintf("m%d.js", i), source.String()+"export default "+sum+";\n")
	}
}

func measureModules(l *lab) {
	app := l.newHome()
	writeApp(app)
	must(app.command("node", npmFile("vite/bin/vite.js"), "--host", "127.0.0.1", "--port", "5173").Start())
	awaitListener("127.0.0.1:5173")

	names := []string{"Porthole", "bare CDP"}
	browsers := map[string]browser{names[0]: startPorthole(l), names[1]: startBare(l)}
	// Vite transforms each module at its first request, and the spare machine starts.
	for began := time.Now(); time.Since(began) < spareTime; {
		for _, name := range names {
			loadApp(browsers[name], "localhost")
		}
	}
	results := newTable()
	for run := range 4 * l.rounds {
		for _, name := range rotated(names, run) {
			for _, visit := range []string{"first visit", "next visit"} {
				ran, answered := loadApp(browsers[name], fmt.Sprintf("run%d.localhost", run)) // a new host has an empty cache
				results.add(visit+", until the last module has run", name, ran)
				results.add(visit+", until the answer", name, answered)
			}
		}
	}
	results.addRatio("Porthole ÷ bare", names[0], names[1])
	results.print("A Vite app of 1,000 unbundled modules", "Milliseconds from the call. The last module reads the clock itself. "+
		"Bare CDP answers at the load event. Porthole lets the page settle first, and takes a snapshot.")
}

// loadApp returns the milliseconds until the last module has run, and until the browser has said so.
func loadApp(b browser, host string) (ran, answered float64) {
	var report string
	began := time.Now()
	answered = milliseconds(func() {
		b.open("http://" + host + ":5173/")
		report = b.evaluate("app.promise")
	})
	counted := fmt.Sprint(modules, " modules at ")
	expect(report, counted)
	_, clock, _ := strings.Cut(report, counted)
	var ranAt int64
	got(fmt.Sscanf(clock, "%d", &ranAt))
	return float64(ranAt - began.UnixMilli()), answered
}

func measureTransfers(l *lab) {
	results := newTable()
	for _, megabytes := range []int{20, 200} {
		home, column, bytes := l.newHome(), fmt.Sprint(megabytes, " MB"), megabytes*1_000_000
		b := portholeAt(home)
		b.open(l.url("/small"))
		results.time("download, into the workspace, ms", column, 1, func(int) {
			b.open(l.url(fmt.Sprint("/bytes/", bytes)))
			b.call("browser_download", args{"name": "export.bin"})
		})
		results.time("upload, through to the server, ms", column, 1, func(int) {
			b.call("browser_upload", args{"selector": "#file", "paths": []string{"export.bin"}})
			expect(b.evaluate(`fetch('/count', {method: 'POST', body: file.files[0]}).then(answer => answer.text())`), fmt.Sprint("received ", bytes))
		})
		results.add("the harness's peak memory, MiB", column, proc.PeakMiB(home.status().PID))
		l.reset()
	}
	results.print("Large files", "Each size has a new harness.")
}
