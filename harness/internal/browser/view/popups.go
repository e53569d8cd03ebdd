package view

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

// lookForPopup hands a native chooser that the person's input has opened to the
// pane, since a screencast does not show it.
func (h *Hands) lookForPopup(ctx context.Context, tab *browser.Tab) {
	element, found, _ := tab.Page().Focused(ctx)
	if !found {
		return
	}
	popup, _ := run[*api.Popup](ctx, element, "popup")
	if popup == nil {
		return
	}
	// The native chooser takes this key, and the page does not see it.
	cdp.Send(tab.Session(), input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Key: "Escape", Code: "Escape", WindowsVirtualKeyCode: 27})
	box, _ := element.Box(ctx) // Without it the popup opens in the page's corner.
	popup.Box = api.Box(box)
	h.mu.Lock()
	h.chooser = &element
	h.mu.Unlock()
	h.send(api.PaneEvent{Popup: popup})
}

func (h *Hands) choose(ctx context.Context, tab *browser.Tab, value string) error {
	h.mu.Lock()
	chooser := h.chooser
	h.mu.Unlock()
	if chooser == nil {
		return nil
	}
	tab.PersonActs()
	_, err := run[any](ctx, *chooser, "choose", value)
	return err
}

// contextClick gives the page a secondary click, and describes what it hit.
func (h *Hands) contextClick(ctx context.Context, v *View, tab *browser.Tab, at api.Point) (*api.Described, error) {
	if _, pickRuns := v.browser.Pick(); pickRuns {
		return nil, nil
	}
	element, err := tab.Page().ElementAt(ctx, page.Point(at))
	if err != nil {
		return &api.Described{}, nil // A scroll bar is no element, and still has the page's menu.
	}
	target, err := run[api.Described](ctx, element, "describe")
	if err != nil {
		return nil, err
	}
	heard, err := h.overhear(ctx, tab, element, "contextmenu", func() {
		dispatch(h, tab.Session(), input.DispatchMouseEvent, mouseEvent(api.Mouse{Type: api.MouseDown, At: at, Button: 2, Buttons: 2}))
		dispatch(h, tab.Session(), input.DispatchMouseEvent, mouseEvent(api.Mouse{Type: api.MouseUp, At: at, Button: 2}))
	})
	target.Link, target.Image, target.Handled = text.Prefix(target.Link, maxShownURL), text.Prefix(target.Image, maxShownURL), heard.Handled
	return &target, err
}
