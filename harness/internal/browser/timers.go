package browser

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/tracing"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
)

// That an action set a timer costs nothing to see, but its delay shows only in a trace, which takes
// about 15 ms. So a tab is traced once its actions have set timers, and until several in a row have not.
const (
	tracedActions  = 8
	maxTraceTimers = 10_000
)

type traceEvent struct {
	Name   string `json:"name"`
	Micros int64  `json:"ts"`
	Lasted int64  `json:"dur"`
	Args   struct {
		Data struct {
			timerID
			Millis     float64 `json:"timeout"`
			SingleShot bool    `json:"singleShot"`
		} `json:"data"`
	} `json:"args"`
}

type timerID struct {
	Frame protocol.FrameID `json:"frame"`
	ID    int              `json:"timerId"`
}

// timerBook is the timers of a trace. Its events come in no fixed order.
type timerBook struct {
	set            map[timerID]traceEvent
	fired, removed map[timerID]bool
	runs           []traceEvent // Each time that a timer fired.
	latest         int64
}

func (b *timerBook) add(e traceEvent) {
	if b.set == nil {
		b.set, b.fired, b.removed = map[timerID]traceEvent{}, map[timerID]bool{}, map[timerID]bool{}
	}
	switch id := e.Args.Data.timerID; {
	case b.isFull():
	case e.Name == "TimerInstall":
		b.set[id], b.latest = e, max(b.latest, e.Micros)
	case e.Name == "TimerRemove":
		b.removed[id] = true
	case e.Name == "TimerFire":
		b.fired[id], b.runs = true, append(b.runs, e)
	}
}

func (b *timerBook) isFull() bool { return len(b.set)+len(b.runs)+len(b.removed) > maxTraceTimers }

// own returns the timers that the action set. One that an older timer set is the next tick of the page's own clock.
func (b *timerBook) own() map[timerID]traceEvent {
	events := slices.AppendSeq(slices.Clone(b.runs), maps.Values(b.set))
	slices.SortStableFunc(events, func(x, y traceEvent) int { return cmp.Compare(x.Micros, y.Micros) })
	own, tickEnds := map[timerID]traceEvent{}, map[protocol.FrameID]int64{}
	for _, e := range events {
		id := e.Args.Data.timerID
		if _, isOwn := own[id]; e.Name == "TimerFire" && !isOwn {
			tickEnds[id.Frame] = e.Micros + e.Lasted
		} else if e.Name == "TimerInstall" && e.Micros >= tickEnds[id.Frame] {
			own[id] = e
		}
	}
	return own
}

// due is how long after the trace the last timer that is worth waiting for fires.
func (b *timerBook) due() (last time.Duration) {
	for id, e := range b.own() {
		delay := time.Duration(e.Args.Data.Millis * float64(time.Millisecond))
		switch {
		case b.removed[id] || delay > timerLimit:
		case !e.Args.Data.SingleShot:
			return timerLimit
		case !b.fired[id]:
			last = max(last, delay-time.Duration(b.latest-e.Micros)*time.Microsecond)
		}
	}
	return last
}

// timerTrace is a running trace. Chromium allows one at a time.
type timerTrace struct {
	stop  func()
	ended chan struct{}
	// Both are ready once ended is closed.
	book  timerBook
	whole bool
}

// traceTimers returns nil if the tab is not worth tracing, or another is being traced.
func (t *Tab) traceTimers(ctx context.Context) *timerTrace {
	var worth bool
	t.locked(func() { worth, t.tracesLeft = t.tracesLeft > 0, max(t.tracesLeft-1, 0) })
	b := t.browser
	if !worth || !b.tracing.CompareAndSwap(false, true) {
		return nil
	}
	root, trace := b.Session(), &timerTrace{ended: make(chan struct{})}
	stopCollecting := cdp.On(root, tracing.DataCollected, func(e tracing.EventDataCollected) {
		for _, raw := range e.Value {
			var event traceEvent
			if bytes.Contains(raw, []byte(`"Timer`)) && cdp.Decode(raw, &event) == nil && t.page.HasFrame(event.Args.Data.Frame) {
				trace.book.add(event)
			}
		}
	})
	completed := make(chan bool, 1)
	stopListening := cdp.On(root, tracing.TracingComplete, func(e tracing.EventTracingComplete) {
		stopCollecting()
		select {
		case completed <- !e.DataLossOccurred:
		default:
		}
	})
	started := cdp.Send(root, tracing.Start, tracing.StartParams{TransferMode: "ReportEvents", TraceConfig: &tracing.TraceConfig{
		IncludedCategories: []string{"devtools.timeline"}, ExcludedCategories: []string{"*"}, TraceBufferSizeInKb: 4096,
	}})
	// A renderer that is stuck, even another tab's, holds a trace up. The action goes on without it.
	_ = page.Await(ctx, started.Done(), timerLimit/3)
	inTime := page.Closed(started.Done())
	trace.stop = sync.OnceFunc(func() {
		go func() {
			defer b.tracing.Store(false)
			defer close(trace.ended)
			defer stopListening()
			defer stopCollecting()
			background := context.WithoutCancel(ctx)
			if _, err := started.Wait(background); err != nil || cdp.Do(background, root, tracing.End, cdp.Empty{}) != nil {
				return
			}
			select {
			case whole := <-completed:
				trace.whole = whole && inTime
			case <-b.Done():
			}
		}()
	})
	return trace
}

// lastTimer ends the trace and returns when the work's last short timer fires, or else the end of the usual watch.
// It reports whether the work has set any.
func (trace *timerTrace) lastTimer(ctx context.Context, watchUntil time.Time) (time.Time, bool) {
	stopped := time.Now()
	trace.stop()
	_ = page.Await(ctx, trace.ended, time.Until(watchUntil))
	if !page.Closed(trace.ended) || !trace.whole || trace.book.isFull() || len(trace.book.set) == 0 {
		return watchUntil, true
	}
	return stopped.Add(trace.book.due()), len(trace.book.own()) > 0
}
