package browser

import (
	"regexp"
	"strings"

	"porthole/harness/internal/browser/logs"
)

const maxPolls = 500

// polls counts the requests that a page makes by itself, between actions.
type polls struct {
	seen map[string]int
	upTo logs.Mark
}

var (
	anyNumber   = regexp.MustCompile(`[0-9]+`)
	cacheBuster = regexp.MustCompile(`[0-9]{6,}`)
)

// likeness is what the rounds of one poll have in common.
func likeness(r logs.Request, varying *regexp.Regexp) string {
	path, query, _ := strings.Cut(r.URL, "?")
	return r.Method + path + "?" + varying.ReplaceAllString(query, "")
}

func isCall(r logs.Request) bool { return r.Type == "Fetch" || r.Type == "XHR" }

// learn counts requests that no action started. One that is still open is a long poll.
func (p *polls) learn(requests []logs.Request) {
	for _, r := range requests {
		if !isCall(r) {
			continue
		}
		if p.seen == nil || len(p.seen) > maxPolls {
			p.seen = map[string]int{}
		}
		if p.seen[likeness(r, anyNumber)]++; !r.Done {
			p.seen[likeness(r, anyNumber)]++
		}
	}
}

// without drops the rounds of polls, known ones and those that have just begun.
// What began up to direct came straight from the input, so it is kept.
func (p *polls) without(requests []logs.Request, direct logs.Mark) (kept []logs.Request) {
	rounds := map[string]int{}
	for _, r := range requests {
		if isCall(r) {
			key, most := likeness(r, cacheBuster), 2
			if r.Method != "GET" {
				most = 5 // One GraphQL endpoint serves many different questions.
			}
			if rounds[key]++; r.Began > direct && (rounds[key] > most || p.seen[likeness(r, anyNumber)] > 1) {
				continue
			}
		}
		kept = append(kept, r)
	}
	return kept
}
