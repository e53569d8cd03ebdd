package browser

import (
	"net/http"
	"regexp"
	"strings"

	"porthole/harness/internal/browser/logs"
)

const (
	maxPolls = 500
	// busterParameter matches what makes each round's URL new, such as Socket.IO's t=.
	busterParameter = `(?:^|&)(?:t|_|ts|cb|rand|nonce|since)=[^&]*`
)

// polls counts the requests that a page makes by itself, between actions.
type polls struct {
	seen map[string]poll
	upTo logs.Mark
}

type poll struct {
	rounds int
	long   bool // Its last round was still open.
}

var (
	anyNumber   = regexp.MustCompile(busterParameter + `|[0-9]+`)
	cacheBuster = regexp.MustCompile(busterParameter + `|[0-9]{6,}`)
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
			p.seen = map[string]poll{}
		}
		key := likeness(r, anyNumber)
		p.seen[key] = poll{rounds: p.seen[key].rounds + 1, long: !r.Done}
	}
}

// without drops the rounds of polls, known ones and those that have just begun. What began up to direct came
// straight from the input, so it is kept. So is a short poll's first round after a write: it fetches the result.
func (p *polls) without(requests []logs.Request, direct logs.Mark) (kept []logs.Request) {
	rounds := map[string]int{}
	var refetched map[string]bool // Since the last write, if there was one.
	for _, r := range requests {
		if !isCall(r) {
			kept = append(kept, r)
			continue
		}
		key, most, writes := likeness(r, cacheBuster), 2, r.Method != http.MethodGet
		if writes {
			most = 5 // One GraphQL endpoint serves many different questions.
		}
		rounds[key]++
		known := p.seen[likeness(r, anyNumber)]
		switch {
		case r.Began <= direct || rounds[key] <= most && known.rounds < 2 && !known.long:
			if writes {
				refetched = map[string]bool{}
			}
		case refetched == nil || refetched[key] || known.long:
			continue
		}
		if refetched != nil && (!writes || r.Began > direct) {
			refetched[key] = true
		}
		kept = append(kept, r)
	}
	return kept
}
