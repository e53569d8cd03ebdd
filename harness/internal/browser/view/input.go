package view

import (
	"context"
	"slices"
	"time"
	"unicode/utf16"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
)

const (
	// maxUnanswered keeps input to a frozen page from filling the connection that the agent shares.
	maxUnanswered = 256
	// orderPatience is how long input waits for that before it, which a dialog may hold for ever.
	orderPatience = time.Second
	numpad        = 3
)

// sessionOf returns where input to a surface goes, or nil.
func (v *View) sessionOf(tab *browser.Tab, surface api.Surface) *cdp.Session {
	if surface == api.PageSurface {
		return tab.Session()
	}
	if picture := v.pictureOf(surface); picture != nil {
		return picture.session
	}
	return nil
}

// dispatch sends input without waiting for the page.
func dispatch[P any](h *Hands, to *cdp.Session, command protocol.Command[P, cdp.Empty], params P) {
	h.unanswered = slices.DeleteFunc(h.unanswered, func(reply cdp.Reply[cdp.Empty]) bool {
		select {
		case <-reply.Done():
			return true
		default:
			return false
		}
	})
	if to != nil && len(h.unanswered) < maxUnanswered {
		h.unanswered = append(h.unanswered, cdp.Send(to, command, params))
	}
}

// delivered waits for the last input. Chromium routes the mouse, keys and scripts apart, so one can overtake another.
func (h *Hands) delivered(ctx context.Context) {
	if len(h.unanswered) > 0 {
		ctx, cancel := context.WithTimeout(ctx, orderPatience)
		defer cancel()
		_, _ = h.unanswered[len(h.unanswered)-1].Wait(ctx) // Input that is lost shows in the picture.
	}
}

func mouseEvent(m api.Mouse) input.DispatchMouseEventParams {
	event := input.DispatchMouseEventParams{X: m.At.X, Y: m.At.Y, Modifiers: m.Modifiers, Buttons: m.Buttons, Type: "mouseMoved"}
	switch m.Type {
	case api.MouseDown, api.MouseUp:
		event.Type = map[api.MouseType]input.DispatchMouseEventType{api.MouseDown: "mousePressed", api.MouseUp: "mouseReleased"}[m.Type]
		event.Button, event.ClickCount = map[int]input.MouseButton{0: "left", 1: "middle", 2: "right"}[m.Button], max(m.Clicks, 1)
	case api.MouseMove:
		if m.Buttons&1 != 0 {
			event.Button = "left"
		}
	}
	return event
}

func (h *Hands) mouse(ctx context.Context, v *View, tab *browser.Tab, m api.Mouse) error {
	if m.Type == api.MouseWheel && m.Delta != nil {
		if picture := v.pictureOf(m.Surface); picture != nil {
			picture.hurry()
		}
		dispatch(h, v.sessionOf(tab, m.Surface), page.TurnWheel(), page.Wheel{
			Type: "mouseWheel", X: m.At.X, Y: m.At.Y, DeltaX: m.Delta.X, DeltaY: m.Delta.Y, Modifiers: m.Modifiers,
		})
		return nil
	}
	if m.Surface != api.PageSurface {
		dispatch(h, v.sessionOf(tab, m.Surface), input.DispatchMouseEvent, mouseEvent(m))
		return nil
	}
	_, pickRuns := v.browser.Pick()
	switch m.Type {
	case api.MouseDown:
		h.picking = pickRuns || h.picking && m.Clicks > 1
	case api.MouseMove:
		h.hoverAt(hover{v, tab, m.At})
	}
	switch {
	case h.picking && pickRuns && m.Type == api.MouseUp:
		return v.browser.PickClick(ctx, tab, page.Point(m.At))
	case m.Type == api.MouseMove && pickRuns, m.Type != api.MouseMove && h.picking:
		return nil
	case m.Type == api.MouseMove:
		h.move(tab, m)
		return nil
	}
	tab.PersonActs()
	if m.Type == api.MouseDown {
		h.beginDrag(tab)
	} else if h.release(ctx, m) {
		return nil
	}
	dispatch(h, tab.Session(), input.DispatchMouseEvent, mouseEvent(m))
	h.delivered(ctx)
	if m.Type == api.MouseUp {
		offer(h.popups, tab)
	}
	return nil
}

func (h *Hands) key(ctx context.Context, v *View, tab *browser.Tab, k api.Key) error {
	onPage := k.Surface == api.PageSurface
	activates := k.Key == "Enter" || k.Key == " "
	if _, pickRuns := v.browser.Pick(); onPage && pickRuns && activates {
		return h.pickFocused(ctx, v, tab)
	}
	event := input.DispatchKeyEventParams{
		Type: "keyUp", Key: k.Key, Code: k.Code, WindowsVirtualKeyCode: k.KeyCode, Modifiers: k.Modifiers,
		Text: k.Text, UnmodifiedText: k.Text, AutoRepeat: &k.Repeat, Location: k.Location,
	}
	if k.Location == numpad {
		event.Location, event.IsKeypad = 0, new(true)
	}
	if k.Down {
		event.Type = "keyDown"
	}
	tab.PersonActs()
	dispatch(h, v.sessionOf(tab, k.Surface), input.DispatchKeyEvent, event)
	if onPage && !k.Down && (activates || k.Key == "ArrowDown" || k.Key == "ArrowUp" || k.Key == "F4") {
		h.delivered(ctx)
		offer(h.popups, tab)
	}
	return nil
}

// pickFocused is the picker for a person without a mouse.
func (h *Hands) pickFocused(ctx context.Context, v *View, tab *browser.Tab) error {
	h.delivered(ctx)
	element, found, err := tab.Page().Focused(ctx)
	if !found {
		return err
	}
	box, err := element.Box(ctx)
	if err != nil {
		return err
	}
	return v.browser.PickClick(ctx, tab, page.Point{X: box.X + box.Width/2, Y: box.Y + box.Height/2})
}

func (h *Hands) text(v *View, tab *browser.Tab, typed api.TextInput) {
	to := v.sessionOf(tab, typed.Surface)
	tab.PersonActs()
	// An empty composition is how one is cancelled.
	if !typed.Composing && typed.Text != "" {
		dispatch(h, to, input.InsertText, input.InsertTextParams{Text: typed.Text})
		return
	}
	end := int64(len(utf16.Encode([]rune(typed.Text))))
	dispatch(h, to, input.ImeSetComposition, input.ImeSetCompositionParams{Text: typed.Text, SelectionStart: end, SelectionEnd: end})
}
