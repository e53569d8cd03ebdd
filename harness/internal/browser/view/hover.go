package view

import (
	"context"
	"time"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

// probePause bounds the work that a moving mouse makes for the page.
const probePause = 25 * time.Millisecond

type hover struct {
	view *View
	tab  *browser.Tab
	at   api.Point
}

// hoverAt replaces a place that has not been looked at yet.
func (h *Hands) hoverAt(place hover) {
	select {
	case <-h.hovers:
	default:
	}
	offer(h.hovers, place)
}

func (h *Hands) probe(ctx context.Context, place hover) {
	defer time.Sleep(probePause)
	b, at := place.view.browser, page.Point(place.at)
	if _, pickRuns := b.Pick(); !pickRuns {
		h.send(api.PaneEvent{Hover: &api.Hover{Cursor: cursorAt(ctx, place.tab, at)}})
		return
	}
	outline := &api.Hover{Cursor: "crosshair"}
	if box, label, err := b.PickHover(ctx, place.tab, at); err == nil {
		outline.Box, outline.Label = new(api.Box(box)), text.Clip(label, 80)
	}
	h.send(api.PaneEvent{Hover: outline})
}

// cursorAt returns a CSS keyword, or "" where the page cannot say.
func cursorAt(ctx context.Context, tab *browser.Tab, at page.Point) string {
	element, err := tab.Page().ElementAt(ctx, at)
	if err != nil {
		return ""
	}
	box, _ := element.Box(ctx) // Without it only the cursor over plain text is wrong.
	cursor, _ := run[string](ctx, element, "cursor", at.X-box.X, at.Y-box.Y)
	return text.Clip(cursor, 20)
}
