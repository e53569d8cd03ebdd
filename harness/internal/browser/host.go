package browser

import (
	"context"
	"slices"
	"time"

	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/mask"
)

// pageHost is the tab as its page sees it.
type pageHost struct{ tab *Tab }

func (h pageHost) Refs() *Refs { return h.tab.browser.env.Load().Refs }

func (h pageHost) current() (w *work) {
	h.tab.locked(func() { w = h.tab.work })
	return w
}

func (h pageHost) Secrets() *mask.Known { return &h.tab.browser.secrets }

func (h pageHost) BeforeChecks() {
	if w := h.current(); w != nil && w.inputAt.IsZero() {
		w.mark, w.from, w.marked = h.tab.log.Mark(), h.tab.page.Location(), true
	}
}

func (h pageHost) BeforeInput(at page.Point) {
	if w := h.current(); w != nil {
		if w.inputAt.IsZero() && !w.marked {
			w.mark, w.from = h.tab.log.Mark(), h.tab.page.Location()
		}
		w.inputAt, w.pulsed = time.Now(), false
		h.tab.TakeChooser() // New input leaves it behind.
	}
	if b := h.tab.browser; at.X >= 0 {
		h.tab.locked(func() { h.tab.pointedAt = true })
		b.update(func() { b.mark = Mark{h.tab.id, b.mark.Count + 1, at} })
	}
}

func (h pageHost) Settle(ctx context.Context) error {
	w := h.current()
	if w == nil {
		return nil
	}
	w.then = nil
	_, err := h.tab.settle(ctx, w)
	w.pulsed = false // More input follows.
	return err
}

func (h pageHost) Requested() bool {
	w := h.current()
	if w == nil {
		return false
	}
	requests := h.tab.log.Requests(w.mark)
	h.tab.locked(func() { requests, _ = h.tab.polls.without(requests, w.direct) })
	return slices.ContainsFunc(requests, isCall)
}
