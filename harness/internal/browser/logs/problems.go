package logs

import (
	"cmp"
	"context"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

const (
	maxShownFailures, maxShownErrors = 4, 4
	problemTextBytes                 = 240
	problemBodyBytes                 = 160
	shownURLBytes                    = 160
	// bodyPatience is how long the body of a failed response may lag behind its status.
	bodyPatience = 250 * time.Millisecond
)

// problem is a failure or an error, with the number of its repeats.
type problem struct {
	mark    Mark
	count   int
	request exchange
	message *message
	lines   []string
}

// Problems words the failed requests and the errors that came after since, and returns the
// place that it has read up to. It asks the renderer for bodies and code until ctx ends,
// and words the problems without them after that.
func (l *Log) Problems(ctx context.Context, since Mark) (lines []string, upTo Mark) {
	l.mu.Lock()
	l.taken = l.last
	upTo, origin := l.last, l.top.origin
	failures, errors := l.failuresAfter(since), foldMessages(l.errors.after(since), func(m *message) bool { return m.kind != fromNetwork })
	overflowed := l.failures.droppedFor(since)+l.errors.droppedFor(since) > 0
	l.mu.Unlock()
	if len(failures)+len(errors) == 0 {
		return nil, upTo
	}

	ctx, cancel := context.WithTimeout(ctx, l.patience())
	defer cancel()
	shownFailures, shownErrors := failures[:min(len(failures), maxShownFailures)], errors[:min(len(errors), maxShownErrors)]
	l.wordFailures(ctx, shownFailures, origin)
	l.wordErrors(ctx, shownErrors, origin)
	shown := slices.Concat(shownFailures, shownErrors)
	slices.SortFunc(shown, func(a, b *problem) int { return cmp.Compare(a.mark, b.mark) })
	for _, p := range shown {
		lines = append(lines, p.lines...)
	}
	if more := len(failures) - len(shownFailures); more > 0 {
		lines = append(lines, andMore(more, overflowed, "failed request", "browser_network"))
	}
	if more := len(errors) - len(shownErrors); more > 0 {
		lines = append(lines, andMore(more, overflowed, "error", "browser_console"))
	}
	return lines, upTo
}

func andMore(count int, atLeast bool, noun, tool string) string {
	start := "And "
	if atLeast {
		start = "And at least "
	}
	return start + text.Count(count, "more "+noun) + ": see " + tool + "."
}

// failuresAfter folds the failures that differ only in their query.
func (l *Log) failuresAfter(since Mark) (problems []*problem) {
	for _, e := range l.failures.after(since) {
		x := e.value
		at := slices.IndexFunc(problems, func(p *problem) bool {
			first := &p.request
			return first.Method == x.Method && first.Status == x.Status && first.Failure == x.Failure && withoutQuery(first.URL) == withoutQuery(x.URL)
		})
		if at < 0 {
			problems = append(problems, &problem{mark: e.mark, count: 1, request: *x})
		} else {
			problems[at].count++
		}
	}
	return problems
}

func withoutQuery(address string) string {
	before, _, _ := strings.Cut(address, "?")
	return before
}

// foldMessages returns each of the chosen messages once, in the order of their first appearance.
func foldMessages(entries []entry[*message], chosen func(*message) bool) (folded []*problem) {
	type key struct {
		level, text string
		top         frame
	}
	known := map[key]*problem{}
	for _, e := range entries {
		m := e.value
		if m.count <= 0 || !chosen(m) {
			continue
		}
		k := key{level: m.level, text: m.text}
		if m.frames != nil {
			k.top = frame{url: m.frames[0].url, line: m.frames[0].line, column: m.frames[0].column}
		}
		if known[k] == nil {
			known[k] = &problem{mark: m.mark}
			folded = append(folded, known[k])
		}
		known[k].count += m.count
		known[k].message = m
	}
	return folded
}

func (l *Log) wordFailures(ctx context.Context, failures []*problem, origin string) {
	lagging, cancel := context.WithTimeout(ctx, bodyPatience)
	defer cancel()
	var refusals []string
	for _, p := range failures {
		x := &p.request
		line := x.Method + " " + shownURL(x.URL, origin) + " → " + x.outcome()
		if x.Status >= 400 && (x.Type == "Fetch" || x.Type == "XHR") {
			start := bodyStart(ctx, x)
			if start == "" && !x.Done {
				select {
				case <-x.settled:
				case <-lagging.Done():
				}
				start = bodyStart(ctx, x)
			}
			line = strings.TrimSpace(line + " " + start)
		}
		p.lines = []string{line + times(p.count)}
		if refusal := l.refusal(x); refusal != "" && !slices.Contains(refusals, refusal) {
			refusals = append(refusals, refusal)
			p.lines = append(p.lines, refusal)
		}
	}
}

var markup = regexp.MustCompile(`(?is)<(?:style|script)\b.*?(?:</(?:style|script)>|$)|<[^>]*>?`)

// bodyStart returns the first words of a response that is text. Of an error page, it leaves the markup out.
func bodyStart(ctx context.Context, x *exchange) string {
	body, _, err := responseBody(ctx, x)
	if err != nil || !isText(body) {
		return ""
	}
	body = text.Prefix(body, maxPostBytes)
	if x.MimeType == "text/html" {
		body = html.UnescapeString(markup.ReplaceAllString(body, " "))
	}
	return text.Clip(mask.Text(text.Clip(body, maxPostBytes)), problemBodyBytes)
}

// refusal explains a request that never connected because of the address policy.
func (l *Log) refusal(x *exchange) string {
	address, err := url.Parse(x.URL)
	if err != nil || x.Status != 0 || strings.HasPrefix(x.Failure, "blocked") {
		return ""
	}
	return l.network.Refusal(address.Hostname(), PortOf(address))
}

// PortOf returns the port that an address names, or its scheme's.
func PortOf(address *url.URL) int {
	if port, err := strconv.Atoi(address.Port()); err == nil {
		return port
	}
	return map[string]int{"http": 80, "ws": 80, "https": 443, "wss": 443}[address.Scheme]
}

func (l *Log) wordErrors(ctx context.Context, errors []*problem, origin string) {
	for i, at := range l.places(ctx, messagesOf(errors)) {
		p := errors[i]
		line := text.Clip(mask.Text(p.message.text), problemTextBytes) + times(p.count)
		switch p.message.kind {
		case fromConsole:
			line = "console.error: " + line
		case fromBrowser, fromNetwork:
			line = "Browser error: " + line
		case fromException:
		}
		p.lines = []string{line}
		if at.Source != "" && (!at.Library || p.message.kind == fromException) {
			p.lines = append(p.lines, at.withCode(origin))
		}
	}
}

// withCode returns the indented line that follows an error.
func (p place) withCode(origin string) string {
	return strings.TrimRight("  "+p.label(origin)+"  "+mask.Text(p.Code), " ")
}

func messagesOf(problems []*problem) []*message {
	messages := make([]*message, len(problems))
	for i, p := range problems {
		messages[i] = p.message
	}
	return messages
}

func times(count int) string {
	if count == 1 {
		return ""
	}
	return " ×" + strconv.Itoa(count)
}

// shownURL is masked and short, and a path if it has the page's origin.
func shownURL(address, origin string) string {
	if origin != "" && strings.HasPrefix(address, origin+"/") {
		address = address[len(origin):]
	}
	return text.Clip(mask.Text(address), shownURLBytes)
}

// outcome returns the status, the failure, or both where a response broke off.
func (x *exchange) outcome() string {
	switch {
	case x.Status == 0 && x.Failure == Aborted:
		return "aborted"
	case x.Status == 0:
		return cmp.Or(x.Failure, "pending")
	case x.Failure == "" || x.Failure == Aborted:
		return strconv.Itoa(x.Status)
	}
	return strconv.Itoa(x.Status) + " " + x.Failure
}
