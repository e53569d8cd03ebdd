package logs

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"porthole/harness/internal/text"
)

const maxTallies, maxSummaryFailures, maxSlowest = 12, 15, 5

// NetworkSummary words the counts, the failures and the slowest of the requests after since.
func (l *Log) NetworkSummary(since Mark) string {
	all, origin, dropped := l.exchanges(since)
	lines := cutNotes(0, 0, dropped, "request")
	if len(all) == 0 {
		return strings.Join(append(lines, "No requests."), "\n")
	}
	transferred := 0
	for _, x := range all {
		transferred += x.size
	}
	lines = append(lines,
		text.Count(len(all), "request")+", "+byteSize(transferred)+" received",
		"Hosts: "+tally(all, (*exchange).host),
		"Types: "+tally(all, func(x *exchange) string { return strings.ToLower(x.Type) }),
		"Statuses: "+tally(all, (*exchange).outcome))

	failed := slices.DeleteFunc(slices.Clone(all), func(x *exchange) bool { return !x.failed() })
	title := "Failed:"
	if len(failed) > maxSummaryFailures {
		title = fmt.Sprintf("Failed (the newest %d of %d):", maxSummaryFailures, len(failed))
	}
	lines = appendRows(lines, title, failed[max(0, len(failed)-maxSummaryFailures):], origin)

	timed := slices.DeleteFunc(all, func(x *exchange) bool { return x.milliseconds() <= 0 })
	slices.SortStableFunc(timed, func(a, b *exchange) int { return cmp.Compare(b.milliseconds(), a.milliseconds()) })
	return strings.Join(appendRows(lines, "Slowest:", timed[:min(len(timed), maxSlowest)], origin), "\n")
}

func appendRows(lines []string, title string, rows []*exchange, origin string) []string {
	if len(rows) > 0 {
		lines = append(lines, title)
	}
	for _, x := range rows {
		lines = append(lines, x.row(origin))
	}
	return lines
}

func (x *exchange) host() string {
	address, err := url.Parse(x.URL)
	if err != nil {
		return "other"
	}
	return text.Clip(cmp.Or(address.Host, address.Scheme+":"), maxWordBytes)
}

// tally returns "script ×12, fetch ×3", the most frequent first.
func tally(all []*exchange, keyOf func(*exchange) string) string {
	counts := map[string]int{}
	for _, x := range all {
		counts[keyOf(x)]++
	}
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var parts []string
	for _, key := range keys[:min(len(keys), maxTallies)] {
		parts = append(parts, key+" ×"+strconv.Itoa(counts[key]))
	}
	if len(keys) > maxTallies {
		parts = append(parts, fmt.Sprintf("and %d more", len(keys)-maxTallies))
	}
	return strings.Join(parts, ", ")
}

// Failures returns a row for each request that failed after since.
func (l *Log) Failures(since Mark) (rows []string) {
	l.mu.Lock()
	var failed []exchange
	for _, e := range l.failures.after(since) {
		failed = append(failed, *e.value)
	}
	l.mu.Unlock()
	for _, x := range failed {
		rows = append(rows, x.row(""))
	}
	return rows
}
