package browser

import (
	"math"
	"slices"
	"strings"
	"time"

	"porthole/harness/internal/browser/logs"
	"porthole/harness/internal/browser/page"
)

// work is what one action or navigation has started.
type work struct {
	from    page.Location // Where the tab was at the input.
	since   page.Location // Where it was when the call began.
	began   time.Time
	mark    logs.Mark // Requests after this are its own.
	inputAt time.Time
	marked  bool // The mark was set before checks that went with the first input.
	// then is what the reply will read of a new page, or of the old one.
	then func(navigated bool) page.Reading

	asked           bool // The agent asked for a navigation, so the reply describes the page.
	followsSteps    bool // Earlier steps of the same call have acted.
	uploads         bool
	expectsDownload bool

	direct     logs.Mark // Requests up to this came straight from the input.
	pulsed     bool      // The page has been asked since the last input.
	ended      int       // How many of its requests had ended by then.
	timerUntil time.Time
	watchUntil time.Time // What timerUntil was before a trace shortened it.
	trace      *timerTrace
	answeredAt map[string]time.Time
	workerAt   time.Time    // When the script of a new worker was asked for.
	workers    []workerPing // Those that were busy with it when last asked.
	doubtedAt  time.Time    // When a request came that may be a long poll's or a tracker's.
}

func (t *Tab) newWork() *work {
	at := t.page.Location()
	return &work{from: at, since: at, began: time.Now(), mark: t.log.Mark(), answeredAt: map[string]time.Time{}}
}

func (t *Tab) startWork() *work {
	w := t.newWork()
	t.pingWorkers() // One that does not answer this is busy with something else.
	t.mu.Lock()
	defer t.mu.Unlock()
	t.polls.learn(t.log.Requests(t.polls.upTo))
	if !t.personAt.IsZero() {
		t.chooser = nil // It was the person's to answer.
	}
	t.work, t.personAt = w, time.Time{}
	return w
}

func (t *Tab) endWork(w *work) {
	t.page.DropForeseen()
	if w.trace != nil {
		w.trace.stop()
	}
	unfinished := slices.DeleteFunc(t.log.Requests(w.mark), func(r logs.Request) bool { return r.Done || r.Status != 0 })
	t.mu.Lock()
	defer t.mu.Unlock()
	t.polls.learn(unfinished)
	t.polls.upTo = t.log.Mark()
	if t.work == w {
		t.work = nil
	}
}

// awaited returns the work's requests that the page still needs, and a count that grows as they end.
func (t *Tab) awaited(w *work) (open []logs.Request, ended int) {
	requests, direct := t.log.Requests(w.mark), w.direct
	if direct == 0 {
		direct = math.MaxUint64
	}
	var doubtful []logs.Request
	t.locked(func() { requests, doubtful = t.polls.without(requests, direct) })
	// A picture that the input asked for may be what a lightbox waits for, or only a tracker's pixel.
	requests = slices.DeleteFunc(requests, func(r logs.Request) bool {
		if r.Type == "Image" && r.Began <= direct && r.LoaderID == w.from.Loader && !w.inputAt.IsZero() {
			doubtful = append(doubtful, r)
		}
		return r.Type == "Image"
	})
	if len(doubtful) > 0 && w.doubtedAt.IsZero() {
		w.doubtedAt = time.Now()
	}
	if time.Since(w.doubtedAt) < timerLimit {
		requests = append(requests, doubtful...)
	}
	for _, r := range requests {
		switch {
		case !isCall(r) && r.Type != "Document" && r.Type != "Script" && r.Type != "Stylesheet" && r.Type != "Image":
		case r.Type == "Script" && r.LoaderID == "": // A worker's, whose end goes unreported.
			if w.workerAt.IsZero() {
				w.workerAt = time.Now()
			}
		case r.Done:
			ended += 2 // Its end is news even after its arrival was.
		case r.Arrived || w.isStream(r):
			ended++
		default:
			if r.Type == "Fetch" && r.Status != 0 {
				t.log.CheckArrival(r.ID)
			}
			open = append(open, r)
		}
	}
	return open, ended
}

// isStream takes a body that goes on after its headers for a stream, unless it is of a kind that is read whole.
func (w *work) isStream(r logs.Request) bool {
	if !isCall(r) || r.Status == 0 {
		return false
	}
	if strings.Contains(r.MimeType, "event-stream") {
		return true
	}
	if w.answeredAt[r.ID].IsZero() {
		w.answeredAt[r.ID] = time.Now()
	}
	limit := timerLimit
	if r.MimeType == "application/json" {
		limit = settleLimit / 2
	}
	return time.Since(w.answeredAt[r.ID]) > limit
}
