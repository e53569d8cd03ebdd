package view

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
)

// drag is a held button. Once the page starts an HTML drag, Chromium takes drag events in place of the mouse's.
type drag struct {
	tab         *browser.Tab
	started     chan *input.DragData
	stopHearing func()
	data        *input.DragData
}

func (h *Hands) beginDrag(tab *browser.Tab) {
	h.endDrag()
	d := &drag{tab: tab, started: make(chan *input.DragData, 1)}
	d.stopHearing = cdp.On(tab.Session(), input.DragIntercepted, func(event input.EventDragIntercepted) { offer(d.started, event.Data) })
	cdp.Send(tab.Session(), input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	h.drag = d
}

func (h *Hands) move(tab *browser.Tab, m api.Mouse) {
	if !h.sendDrag("dragOver", m) {
		dispatch(h, tab.Session(), input.DispatchMouseEvent, mouseEvent(m))
	}
}

// release reports whether the button's release was a drop.
func (h *Hands) release(ctx context.Context, m api.Mouse) (dropped bool) {
	defer h.endDrag()
	h.delivered(ctx) // The last move may start the drag.
	if !h.sendDrag("dragOver", m) {
		return false
	}
	h.delivered(ctx)
	h.sendDrag("drop", m)
	h.drag.data = nil
	return true
}

// sendDrag reports whether an HTML drag is under way.
func (h *Hands) sendDrag(kind input.DispatchDragEventType, m api.Mouse) bool {
	d := h.drag
	if d == nil {
		return false
	}
	send := func(kind input.DispatchDragEventType) {
		event := input.DispatchDragEventParams{Type: kind, X: m.At.X, Y: m.At.Y, Modifiers: m.Modifiers, Data: d.data}
		dispatch(h, d.tab.Session(), input.DispatchDragEvent, event)
	}
	select {
	case d.data = <-d.started:
		send("dragEnter")
	default:
	}
	if d.data != nil {
		send(kind)
	}
	return d.data != nil
}

func (h *Hands) endDrag() {
	if d := h.drag; d != nil {
		h.sendDrag("dragCancel", api.Mouse{})
		d.stopHearing()
		cdp.Send(d.tab.Session(), input.SetInterceptDrags, input.SetInterceptDragsParams{})
		h.drag = nil
	}
}
