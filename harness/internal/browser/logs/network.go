package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

const (
	defaultLimit = 50
	// listBytes leaves room for the notes above a list.
	listBytes = text.MaxBody - 500
)

// Query chooses rows of the network log. Its zero value gives the newest.
type Query struct {
	Hostname   string // Subdomains match too. It may carry a port.
	Method     string
	Status     string // "404", "4xx", "failed" or "pending".
	URLPattern string // A part of the URL, a pattern with *, or a regular expression.
	Limit      int
	Full       bool // Each row comes with its headers.
	ID         int  // One request, with headers and bodies.
}

// Network words the newest requests after since that match q.
func (l *Log) Network(ctx context.Context, since Mark, q Query) (string, error) {
	if q.ID != 0 {
		return l.detail(ctx, q.ID)
	}
	matches, err := q.matcher()
	if err != nil {
		return "", err
	}
	all, origin, dropped := l.exchanges(since)
	total := len(all)
	all = slices.DeleteFunc(all, func(x *exchange) bool { return !matches(x) })
	var rows []string
	room := listBytes
	for _, x := range slices.Backward(all[max(0, len(all)-cmp.Or(q.Limit, defaultLimit)):]) {
		row := x.row(origin)
		if q.Full {
			row += "\n" + strings.Join(l.headerLines(x), "\n")
		}
		if room -= len(row) + 1; room < 0 {
			break
		}
		rows = append(rows, row)
	}
	slices.Reverse(rows)
	notes := cutNotes(len(rows), len(all), dropped, "request")
	switch {
	case total == 0:
		notes = append(notes, "No requests.")
	case len(all) == 0:
		notes = append(notes, "No match among "+text.Count(total, "request")+".")
	case origin != "":
		notes = append(notes, "Paths are on "+text.Clip(origin, shownURLBytes))
	}
	return strings.Join(append(notes, rows...), "\n"), nil
}

// exchanges returns copies of the requests after since, which can be read without the lock.
func (l *Log) exchanges(since Mark) (all []*exchange, origin string, dropped int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.requests.after(since) {
		all = append(all, new(*e.value))
	}
	return all, l.top.origin, l.requests.droppedFor(since)
}

// cutNotes says what a list leaves out.
func cutNotes(shown, total, dropped int, noun string) (notes []string) {
	if dropped > 0 {
		notes = append(notes, "The log is full, and has dropped "+text.Count(dropped, "older "+noun)+".")
	}
	if shown < total {
		notes = append(notes, fmt.Sprintf("Showing the newest %d of %s.", shown, text.Count(total, noun)))
	}
	return notes
}

var statusForm = regexp.MustCompile(`^(?:|[1-5](?:\d\d|\dx|xx)|failed|pending)$`)

func (q Query) matcher() (func(*exchange) bool, error) {
	status := strings.ToLower(strings.TrimSpace(q.Status))
	if !statusForm.MatchString(status) {
		return nil, fmt.Errorf("%s is not a status: use a code such as 404, a class such as 4xx, failed or pending", text.Quote(q.Status, 40))
	}
	if q.Limit < 0 {
		return nil, errors.New("limit is negative: give the number of requests to show")
	}
	method, host := strings.TrimSpace(q.Method), strings.ToLower(strings.TrimSpace(q.Hostname))
	pattern, err := urlPattern(strings.TrimSpace(q.URLPattern))
	if err != nil {
		return nil, fmt.Errorf("urlPattern cannot be used: %w", err)
	}
	return func(x *exchange) bool {
		return (method == "" || strings.EqualFold(method, x.Method)) && x.hasStatus(status) &&
			(host == "" || isOnHost(x.URL, host)) && (q.URLPattern == "" || pattern.MatchString(mask.Text(x.URL)))
	}, nil
}

// urlPattern accepts what matches by either reading of pattern: with * for any text, or as a regular expression.
func urlPattern(pattern string) (*regexp.Regexp, error) {
	wildcards := "(?i)" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	if _, err := regexp.Compile(pattern); err == nil {
		return regexp.Compile(wildcards + "|" + pattern)
	}
	return regexp.Compile(wildcards)
}

func (x *exchange) hasStatus(status string) bool {
	switch status {
	case "failed":
		return x.failed()
	case "pending":
		return !x.Done
	}
	return strings.HasPrefix(strconv.Itoa(x.Status), strings.TrimRight(status, "x"))
}

func isOnHost(address, host string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Host == host || strings.HasSuffix("."+parsed.Hostname(), "."+host))
}

// row returns "12 POST /api/checkout → 500 fetch 23ms 180B".
func (x *exchange) row(origin string) string {
	row := fmt.Sprintf("%d %s %s → %s %s", x.number, x.Method, shownURL(x.URL, origin), x.outcome(), strings.ToLower(x.Type))
	if x.milliseconds() > 0 {
		row += fmt.Sprintf(" %dms", x.milliseconds())
	}
	switch {
	case x.cached:
		row += " cached"
	case x.size > 0:
		row += " " + byteSize(x.size)
	case !x.Done && x.Status != 0:
		row += " open"
	}
	return row
}

func (x *exchange) milliseconds() int {
	if !x.Done || x.started == 0 {
		return 0
	}
	return int((x.ended - x.started) * 1000)
}

func byteSize(bytes int) string {
	switch {
	case bytes < 1e3:
		return strconv.Itoa(bytes) + "B"
	case bytes < 1e6:
		return fmt.Sprintf("%.1fkB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1fMB", float64(bytes)/1e6)
}
