//go:build linux

package main

import (
	"fmt"
	"strings"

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
		<script type=module>import count from '/m0.js'; app.resolve(count + ' modules')</script>`)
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
	load := func(name, host string) {
		browsers[name].open("http://" + host + ":5173/")
		expect(browsers[name].evaluate("app.promise"), fmt.Sprint(modules, " modules"))
	}
	for _, name := range names {
		load(name, "localhost") // Vite transforms each module at its first request
	}
	results := newTable()
	for round := range l.rounds {
		for _, name := range rotated(names, round) {
			host := fmt.Sprintf("round%d.localhost", round) // a new host has an empty cache
			results.time("first visit", name, 1, func(int) { load(name, host) })
			results.time("next visit", name, 1, func(int) { load(name, host) })
		}
	}
	results.addRatio("Porthole ÷ bare", names[0], names[1])
	results.print("A Vite app of 1,000 unbundled modules", "Milliseconds until the last module has run.")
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
