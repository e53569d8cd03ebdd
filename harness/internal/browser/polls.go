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
// straight from the input, so it is kept. So are a poll's first rounds after a write, since one may fetch the
// result. Those are only doubtful if the poll may be a long one.
func (p *polls) without(requests []logs.Request, direct logs.Mark) (kept, doubtful []logs.Request) {
	const refetches = 2 // The poll's own turn may come between the write and its answer.
	rounds := map[string]int{}
	var sinceWrite map[string]int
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
		if r.Began <= direct || rounds[key] <= most && known.rounds < 2 && !known.long {
			kept = append(kept, r)
			if writes {
				sinceWrite = map[string]int{}
			}
			continue
		}
		if sinceWrite == nil || sinceWrite[key] == refetches {
			continue
		}
		if sinceWrite[key]++; known.long {
			doubtful = append(doubtful, r)
		} else {
			kept = append(kept, r)
		}
	}
	return kept, doubtful
}
