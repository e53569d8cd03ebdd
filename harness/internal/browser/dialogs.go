package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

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
			t.update(func() { t.dialog = &dialog })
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

// AnswerDialog closes the open dialog.
func (t *Tab) AnswerDialog(ctx context.Context, accept bool, answer string) error {
	return cdp.Do(ctx, t.session, pagedomain.HandleJavaScriptDialog, pagedomain.HandleJavaScriptDialogParams{Accept: accept, PromptText: answer})
}

// AnswerDialog answers the open dialog, and reports what the page then does. Without an answer, a prompt gets its default.
func (v *Visit) AnswerDialog(ctx context.Context, accept bool, answer *string) (string, error) {
	dialog, open := v.Tab.Dialog()
	if !open {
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
	guarded, done := v.Tab.guard(ctx)
	defer done()
	return v.conclude(ctx, guarded, w, &out, nil)
}

func (t *Tab) watchChoosers(s *cdp.Session) {
	cdp.On(s, pagedomain.FileChooserOpened, func(e pagedomain.EventFileChooserOpened) {
		var uploading bool
		t.update(func() {
			t.chooser = &page.Chooser{Session: s, Input: e.BackendNodeID, Multiple: e.Mode == "selectMultiple"}
			uploading = t.work != nil && t.work.uploads
		})
		if !uploading && !t.personIsActing() {
			t.note("That asks for a file. Call browser_upload with the same selector.")
		}
	})
	cdp.Send(s, pagedomain.SetInterceptFileChooserDialog, pagedomain.SetInterceptFileChooserDialogParams{Enabled: true})
}

// Chooser returns the file chooser that the person opened and has not answered, or nil.
func (t *Tab) Chooser() (chooser *page.Chooser) {
	t.locked(func() {
		if !t.personAt.IsZero() {
			chooser = t.chooser
		}
	})
	return chooser
}

// TakeChooser returns the open file chooser, or nil, and closes it. Not answering it is cancelling it.
func (t *Tab) TakeChooser() (chooser *page.Chooser) {
	t.locked(func() { chooser, t.chooser = t.chooser, nil })
	if chooser != nil {
		t.browser.notify()
	}
	return chooser
}

// Stage copies a file to the browser machine, for a chooser, and returns its path there.
func (b *Browser) Stage(ctx context.Context, name string, content io.Reader) (string, error) {
	env := b.env.Load()
	if !env.Uploads() {
		return "", errors.New("Uploads are turned off in this workspace. The person can run: porthole settings set uploads true")
	}
	return env.Files.PutFile(ctx, name, content)
}

// Upload gives staged files to the selector's input, or to the chooser that it opens.
func (v *Visit) Upload(ctx context.Context, selector string, paths []string) (string, error) {
	return v.Act(ctx, func(ctx context.Context, out *page.Outcome) error {
		t := v.Tab
		t.locked(func() { t.chooser, t.work.uploads, t.personAt = nil, true, time.Time{} })
		return t.page.Upload(ctx, out, selector, paths, t.TakeChooser)
	})
}
