package view

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
)

const controlKey = 2

// overheard is what script/person.ts saw of an event.
type overheard struct {
	Text    string
	Handled bool
}

// overhear reports on the event that act causes in the element's document.
func (h *Hands) overhear(ctx context.Context, tab *browser.Tab, element page.Element, event string, act func()) (overheard, error) {
	// The event's handlers may remove the element.
	root, err := element.Root(ctx)
	if err == nil {
		_, err = run[any](ctx, root, "overhear", event)
	}
	if err != nil {
		return overheard{}, err
	}
	tab.PersonActs()
	act()
	h.delivered(ctx)
	return run[overheard](ctx, root, "overheard")
}

// edit copies, cuts or pastes. The person's text never enters the browser
// machine's own clipboard, where a page might read it later.
func (h *Hands) edit(ctx context.Context, v *View, tab *browser.Tab, edit api.Edit) (copied string, err error) {
	h.delivered(ctx)
	if edit.Surface != api.PageSurface {
		return h.editDevTools(ctx, v.sessionOf(tab, edit.Surface), edit)
	}
	element, found, err := tab.Page().Focused(ctx)
	if !found && err == nil {
		element, err = tab.Page().Root(ctx)
	}
	if err != nil {
		return "", err
	}
	if edit.Action != api.EditPaste {
		heard, err := h.overhear(ctx, tab, element, string(edit.Action), func() { h.pressCopyKey(tab.Session(), edit.Action) })
		return heard.Text, err
	}
	tab.PersonActs()
	wanted, err := run[bool](ctx, element, "offerPaste", edit.Text)
	if wanted {
		dispatch(h, tab.Session(), input.InsertText, input.InsertTextParams{Text: edit.Text})
	}
	return "", err
}

func (h *Hands) editDevTools(ctx context.Context, session *cdp.Session, edit api.Edit) (copied string, err error) {
	switch {
	case session == nil:
	case edit.Action == api.EditPaste:
		dispatch(h, session, input.InsertText, input.InsertTextParams{Text: edit.Text})
	default:
		copied, err = evaluate(ctx, session, "getSelection().toString()")
		h.pressCopyKey(session, edit.Action)
	}
	return copied, err
}

func (h *Hands) pressCopyKey(to *cdp.Session, action api.EditAction) {
	key := input.DispatchKeyEventParams{Type: "rawKeyDown", Modifiers: controlKey, Key: "c", Code: "KeyC", WindowsVirtualKeyCode: 'C'}
	if action == api.EditCut {
		key.Key, key.Code, key.WindowsVirtualKeyCode = "x", "KeyX", 'X'
	}
	dispatch(h, to, input.DispatchKeyEvent, key)
	key.Type = "keyUp"
	dispatch(h, to, input.DispatchKeyEvent, key)
}
