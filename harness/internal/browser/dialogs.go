package browser

import (
	"context"
	"errors"
	"fmt"

	pagedomain "github.com/chromedp/cdproto/page"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

// Dialog is an open alert, confirm, prompt or beforeunload. It is also the error of the calls that it blocks.
type Dialog struct{ Type, Message, Default string }

func (d Dialog) words() string {
	if d.Type == "beforeunload" {
		return "prompt about unsaved changes"
	}
	return fmt.Sprintf("%s %s", text.Clip(d.Type, 20), text.Quote(d.Message, 500))
}

func (d Dialog) Error() string {
	return fmt.Sprintf("A dialog is open: %s. Answer it with browser_dialog.", d.words())
}

func (t *Tab) watchDialogs() {
	cdp.On(t.session, pagedomain.JavascriptDialogOpening, func(e pagedomain.EventJavascriptDialogOpening) {
		dialog := Dialog{string(e.Type), text.Prefix(e.Message, 4000), text.Prefix(e.DefaultPrompt, 4000)}
		var byAgent bool
		t.locked(func() { byAgent = t.work != nil })
		switch {
		case dialog.Type == "alert" && !t.personIsActing():
			t.note("Dismissed the " + dialog.words() + ".")
		case dialog.Type == "beforeunload" && byAgent:
			t.note("Accepted the " + dialog.words() + ".")
		default:
			t.update(func() { t.dialog, t.unchecked = &dialog, nil })
			t.interrupt(dialog)
			return
		}
		cdp.Send(t.session, pagedomain.HandleJavaScriptDialog, pagedomain.HandleJavaScriptDialogParams{Accept: true})
	})
	cdp.On(t.session, pagedomain.JavascriptDialogClosed, func(pagedomain.EventJavascriptDialogClosed) {
		t.update(func() {
			if t.dialog != nil {
				t.dialog, t.ping = nil, ping{}
			}
		})
		for _, other := range t.browser.Tabs() {
			if other.front == t.front {
				other.locked(func() { other.ping = ping{} })
			}
		}
	})
}

// Dialog returns the open dialog.
func (t *Tab) Dialog() (dialog Dialog, open bool) {
	t.locked(func() {
		if open = t.dialog != nil; open {
			dialog = *t.dialog
		}
	})
	return dialog, open
}

func (t *Tab) hasDialog() bool {
	_, open := t.Dialog()
	return open
}

// heldUpBy names a dialog of an opener or a popup. Where they share a process, it stops this tab too.
func (t *Tab) heldUpBy() error {
	for _, other := range t.browser.Tabs() {
		if dialog, open := other.Dialog(); open && other != t && other.front == t.front {
			return fmt.Errorf("This tab is held up by a dialog in tab %d: %s. Answer it with browser_dialog and that tab.", other.id, dialog.words())
		}
	}
	return nil
}

// AnswerDialog closes the open dialog.
func (t *Tab) AnswerDialog(ctx context.Context, accept bool, answer string) error {
	return cdp.Do(ctx, t.session, pagedomain.HandleJavaScriptDialog, pagedomain.HandleJavaScriptDialogParams{Accept: accept, PromptText: answer})
}

// AnswerDialog answers the open dialog, and reports what the page then does. Without an answer, a prompt gets its default.
func (v *Visit) AnswerDialog(ctx context.Context, accept bool, answer *string) (string, error) {
	dialog, open := v.Tab.Dialog()
	if !open {
		if other := v.Tab.browser.findTab((*Tab).hasDialog); other != nil {
			return "", fmt.Errorf("No dialog is open in this tab, but one is in tab %d. Call again with that tab.", other.id)
		}
		return "", errors.New("No dialog is open in this tab. Alerts are dismissed by themselves.")
	}
	if err := v.mayAct(); err != nil {
		return "", err
	}
	if answer == nil {
		answer = &dialog.Default
	}
	w := v.Tab.startWork()
	defer v.Tab.endWork(w)
	if err := v.Tab.AnswerDialog(ctx, accept, *answer); err != nil {
		return "", err
	}
	out := page.Outcome{Said: "Dismissed the " + dialog.words() + "."}
	if accept {
		out.Said = "Accepted the " + dialog.words() + "."
	}
	v.Tab.locked(func() { out.Wrote, v.Tab.unchecked = v.Tab.unchecked, nil })
	if out.Wrote != nil {
		recheckAfter(&out, new([]page.Written))
	}
	guarded, done := v.Tab.guard(ctx)
	defer done()
	return v.conclude(ctx, guarded, w, &out, nil)
}
