package logs

import (
	"maps"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/network"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

// wireHeaders are the headers as sent or received, cookies included. They arrive in no fixed order with the other events.
type wireHeaders struct {
	id       network.RequestID
	received bool
	headers  jsonv2.Value
}

func keptHeaders(headers jsonv2.Value) jsonv2.Value {
	if len(headers) > maxHeaderBytes {
		return jsonv2.Value(`{"(headers)":"too long to keep"}`)
	}
	return headers
}

func decodeHeaders(raw jsonv2.Value) (headers map[string]string) {
	_ = cdp.Decode(raw, &headers) // Headers that never came are none.
	return headers
}

func header(raw jsonv2.Value, name string) string {
	for key, value := range decodeHeaders(raw) {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// headerLines marks what was sent with > and what was received with <, as curl does.
func (l *Log) headerLines(x *exchange) []string {
	return slices.Concat(
		wordHeaders("> ", l.onTheWire(x, false, x.requestHeaders)),
		wordHeaders("< ", l.onTheWire(x, true, x.responseHeaders)))
}

// onTheWire returns a hop's headers as the network saw them, or else as the page did.
func (l *Log) onTheWire(x *exchange, received bool, inPage jsonv2.Value) jsonv2.Value {
	l.mu.Lock()
	defer l.mu.Unlock()
	var hops []jsonv2.Value
	for _, e := range l.wire.entries {
		if string(e.value.id) == x.ID && e.value.received == received {
			hops = append(hops, e.value.headers)
		}
	}
	if x.cached || x.wireIndex >= len(hops) {
		return inPage
	}
	return hops[x.wireIndex]
}

func wordHeaders(prefix string, raw jsonv2.Value) (lines []string) {
	headers, room := decodeHeaders(raw), shownHeadersBytes
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if isBoilerplate(name) {
			continue
		}
		// Chromium joins repeated headers with line breaks.
		for value := range strings.SplitSeq(headers[name], "\n") {
			line := prefix + text.Clip(name+": "+mask.Header(name, value), shownHeaderBytes)
			if room -= len(line) + 1; room < 0 {
				return append(lines, prefix+"(more headers were cut)")
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// isBoilerplate picks the headers that repeat the request line or the user agent.
func isBoilerplate(name string) bool {
	return strings.HasPrefix(name, ":") || strings.HasPrefix(strings.ToLower(name), "sec-ch-ua")
}
