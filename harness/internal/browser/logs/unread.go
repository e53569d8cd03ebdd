package logs

import (
	"context"

	"github.com/chromedp/cdproto/network"

	"porthole/harness/internal/browser/cdp"
)

// smallBody reaches a page in one piece, so a page that reads it has done so by its next idle moment.
const smallBody = 16 << 10

// CheckArrival finds out, without waiting, whether an open request's small body has all arrived, and
// then sets its Arrived. Chromium reports the end of a fetch whose body is not read late, or never.
func (l *Log) CheckArrival(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	x := l.open[network.RequestID(id)]
	if x == nil || x.Arrived || x.checking {
		return
	}
	x.checking = true
	reply := cdp.Send(x.session, network.GetResponseBody, network.GetResponseBodyParams{RequestID: network.RequestID(id)})
	go func() {
		// There is no body to get until it is whole.
		result, err := reply.Wait(context.Background())
		arrived := err == nil && len(result.Body) <= smallBody
		l.mu.Lock()
		x.Arrived, x.checking = arrived, err == nil // A whole body, small or not, needs no second look.
		l.mu.Unlock()
		if arrived {
			l.changed()
		}
	}()
}
