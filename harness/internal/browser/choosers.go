package browser

import (
	"context"
	"errors"
	"io"

	pagedomain "github.com/chromedp/cdproto/page"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
)

func (t *Tab) watchChoosers(s *cdp.Session) {
	cdp.On(s, pagedomain.FileChooserOpened, func(e pagedomain.EventFileChooserOpened) {
		var uploading bool
		t.update(func() {
			t.chooser = &page.Chooser{Session: s, Input: e.BackendNodeID, Multiple: e.Mode == "selectMultiple"}
			uploading = t.work != nil && t.work.uploads
		})
		switch {
		case uploading || t.personIsActing():
		case e.BackendNodeID == 0:
			t.note("That asks for a file through the File System Access API, which cannot be answered.")
		default:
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
		t.locked(func() { t.work.uploads = true })
		return t.page.Upload(ctx, out, selector, paths, t.TakeChooser)
	})
}
