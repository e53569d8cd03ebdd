//go:build linux

package main

import (
	"fmt"
	"strings"
)

func measurePages(l *lab) {
	b, plain := portholeAt(l.newHome()), startBare(l)
	b.open(l.url("/small"))
	results := newTable()
	for round := range l.rounds {
		for _, size := range rotated([]string{"1,000", "10,000", "100,000"}, round) {
			var page string
			b.open(l.url("/small"))
			results.time("navigate", size, 1, func(int) { page = b.open(l.url("/elements/" + strings.ReplaceAll(size, ",", ""))) })
			results.time("snapshot", size, 3, func(int) { b.snapshot() })
			for _, tool := range []string{"get_text", "get_html", "get_links", "screenshot"} {
				results.time(tool, size, 3, func(int) { b.call("browser_"+tool, args{}) })
			}
			button := b.ref(page, "Add one")
			results.time("click, by ref", size, repeats, func(int) { b.click(button) })
			results.time("click, by CSS", size, repeats, func(int) { b.click("#add") })
			results.time("click, by text", size, repeats, func(int) { b.click("text=Add one") })
			results.time("fill", size, repeats, func(run int) { b.fill("#note", fmt.Sprint(run)) })
			expect(b.evaluate(`'clicks: ' + basket.value`), fmt.Sprint("clicks: ", 3*repeats))

			plain.open(l.url("/elements/" + strings.ReplaceAll(size, ",", "")))
			results.time("click, under bare CDP", size, repeats, func(int) { plain.click("add") })
			expect(plain.evaluate(`'clicks: ' + basket.value`), fmt.Sprint("clicks: ", repeats))
			plain.open(l.url("/small"))
		}
	}
	results.addRatio("100,000 ÷ 1,000", "100,000", "1,000")
	results.print("Larger pages", "Milliseconds, by the number of elements.")
	measureChangedTable(l, b)
}

func measureChangedTable(l *lab, b dialect) {
	const row = "snapshot"
	results := newTable()
	for range l.rounds {
		b.open(l.url("/rows/2000"))
		results.time(row, "as it was opened", repeats, func(int) { b.snapshot() })
		for run := range repeats {
			var page string
			changed := fmt.Sprint("Changed ", run)
			b.evaluate(`document.querySelector('td').textContent = '` + changed + `'`)
			results.time(row, "after a mutation", 1, func(int) { page = b.snapshot() })
			expect(page, changed)
		}
	}
	results.print("A table of 2,000 rows", "Milliseconds.")
}
