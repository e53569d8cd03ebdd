package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	pagedomain "github.com/chromedp/cdproto/page"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/logs"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

const (
	// serverLimit allows for a dev server that compiles a page on its first request.
	serverLimit = 30 * time.Second

	// How much of the snapshot comes with a navigation that was asked for, and with one that an action caused.
	arrivalBytes = 4000
	glimpseBytes = 2000
	cutNoteBytes = 100
)

var errMuteServer = errors.New("the server does not answer")

// Navigate returns once the new document has arrived, or has turned out to be a download.
func (t *Tab) Navigate(ctx context.Context, to Address) error {
	from, withinDocument := t.page.Location(), false
	err := t.move(ctx, func(ctx context.Context) (bool, error) {
		if err := t.browser.offerCredentials(ctx, to); err != nil {
			return false, err
		}
		leaving := t.page.Location().Loader
		result, err := cdp.Call(ctx, t.session, pagedomain.Navigate, pagedomain.NavigateParams{URL: to.URL})
		switch {
		case err != nil && ctx.Err() == nil && strings.Contains(err.Error(), "invalid URL"):
			return false, fmt.Errorf("%s is not a valid URL. Give one such as http://localhost:3000/path.", showURL(to.URL))
		case result.IsDownload:
			t.locked(func() {
				if t.work != nil {
					t.work.expectsDownload = true
				}
			})
			return false, err
		case result.ErrorText == logs.Aborted:
			return false, fmt.Errorf("%s was not opened: it was refused, had no content, or gave way to another navigation.", showURL(to.URL))
		case err == nil && result.LoaderID != "":
			// A document will arrive. The last one's late "stopped loading" must not pass for it.
			_, err = t.await(ctx, 2*serverLimit, func(at page.Location) bool { return at.Loader != leaving || t.isClosed() })
		}
		withinDocument = result.LoaderID == ""
		return true, err
	})
	switch at := t.page.Location(); {
	case err != nil || !withinDocument || at.Loader != from.Loader:
		return err
	case at.URL == from.URL:
		// Chromium takes an address with a fragment for a jump, even the one that it is at.
		return t.loadAgain(ctx)
	}
	t.note("Only the fragment has changed, so the page was not loaded again.")
	return nil
}

// Reload loads the page again.
func (t *Tab) Reload(ctx context.Context) error {
	posted := t.currentResponse().posted
	err := t.move(ctx, func(ctx context.Context) (bool, error) {
		return true, cdp.Do(ctx, t.session, pagedomain.Reload, pagedomain.ReloadParams{})
	})
	if posted && err == nil {
		t.note("The page came from a form, which has now been sent again.")
	}
	return err
}

// loadAgain is Reload for an agent that did not ask for one, and so must not repeat an order.
func (t *Tab) loadAgain(ctx context.Context) error {
	if !t.currentResponse().posted {
		return t.Reload(ctx)
	}
	t.note("The page came from a form, so it was not loaded again. browser_reload sends the form again.")
	return nil
}

// Back goes one page back.
func (t *Tab) Back(ctx context.Context) error { return t.traverse(ctx, -1, "earlier") }

// Forward goes one page forward.
func (t *Tab) Forward(ctx context.Context) error { return t.traverse(ctx, 1, "later") }

func (t *Tab) traverse(ctx context.Context, by int64, direction string) error {
	return t.move(ctx, func(ctx context.Context) (bool, error) {
		history, err := cdp.Call(ctx, t.session, pagedomain.GetNavigationHistory, cdp.Empty{})
		if err != nil {
			return false, err
		}
		at := history.CurrentIndex + by
		// Every tab starts blank, which is no page to go back to.
		if at < 0 || at >= int64(len(history.Entries)) || at == 0 && history.Entries[0].URL == blank {
			return false, fmt.Errorf("This tab has no %s page in its history.", direction)
		}
		entry := history.Entries[at]
		err = cdp.Do(ctx, t.session, pagedomain.NavigateToHistoryEntry, pagedomain.NavigateToHistoryEntryParams{EntryID: entry.ID})
		if err != nil {
			return false, err
		}
		// A step that moves only a frame leaves the main document alone.
		return entry.URL != history.Entries[history.CurrentIndex].URL || t.page.Location().PendingURL != "", nil
	})
}

// move starts a navigation and, if start says that the main frame moves, waits until it has.
func (t *Tab) move(ctx context.Context, start func(context.Context) (moves bool, err error)) error {
	if err := t.revive(ctx); err != nil {
		return err
	}
	t.raise()
	var pointedAt bool
	t.locked(func() { t.reviving, pointedAt, t.pointedAt = t.crashed, t.pointedAt && !t.crashed, false })
	if pointedAt {
		// Left where it is, the pointer would hover over whatever the next page has there.
		cdp.Send(t.session, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseMoved", X: -1, Y: -1})
	}
	before, mark := t.page.Location(), t.log.Mark()
	limited, cancel := context.WithTimeoutCause(ctx, serverLimit, errMuteServer)
	defer cancel()
	moves, err := start(limited)
	if moves && err == nil {
		_, err = t.await(limited, 2*serverLimit, func(at page.Location) bool {
			return at.Moves > before.Moves && at.PendingURL == "" || at.Loader != before.Loader || t.isClosed()
		})
	}
	var halted bool
	t.locked(func() { halted, t.halted = t.halted, false })
	switch at := t.page.Location(); {
	case err == nil && halted && at.Loader == before.Loader:
		return t.loadAgain(ctx)
	case errors.Is(err, errMuteServer):
		return t.giveUpOn(at.PendingURL)
	case ctx.Err() != nil:
		t.Stop()
	case err == nil && moves:
		return t.failure(at, mark)
	}
	return err
}

// Go runs a navigation of the tab, waits for the page, and describes it.
func (v *Visit) Go(ctx context.Context, navigate func(context.Context) error) (string, error) {
	if err := v.mayAct(); err != nil {
		return "", err
	}
	t := v.Tab
	w := t.startWork()
	defer t.endWork(w)
	// A mute server holds up no other call.
	slow := time.AfterFunc(settleLimit, v.turn.Leave)
	err := navigate(ctx)
	slow.Stop()
	if err != nil {
		v.place.skipProblems(t)
		v.place.arrive(t.page.Location())
		return "", withLines(err, v.place.events(ctx, t))
	}
	guarded, done := t.guard(ctx)
	defer done()
	w.asked = !w.expectsDownload
	return v.conclude(ctx, guarded, w, &page.Outcome{Quiet: true}, nil)
}

// heading names the page: its title, its URL and the status that it came with.
func (t *Tab) heading(title string) []string {
	at, r := t.page.Location(), t.currentResponse()
	words := showURL(at.URL)
	if title != "" {
		words = text.Quote(title, 200) + " " + words
	}
	if r.status != 0 && !strings.HasPrefix(at.URL, "data:") {
		words += fmt.Sprintf(" (HTTP %d)", r.status)
	}
	lines := []string{words}
	if r.pdf {
		lines = append(lines, "It is a PDF, whose text the tools cannot read. browser_screenshot shows it.")
	}
	if r.untrusted {
		lines = append(lines, "Its certificate is self-signed or otherwise untrusted, and was accepted because this is the workspace's own address.")
	}
	if challenge := t.Challenge(); challenge != "" {
		lines = append(lines, fmt.Sprintf("The server asks for HTTP authentication (%s). Navigate with user:password@ before the host, or call browser_ask_human.", text.Quote(challenge, 200)))
	}
	return lines
}

func (w *work) glimpseBytes() int {
	if w.asked {
		return arrivalBytes
	}
	return glimpseBytes
}

// glimpse is the page's heading and the start of its snapshot. Chromium's error page has nothing to show.
func (t *Tab) glimpse(ctx context.Context, bytes int) (head, body []string, err error) {
	if t.page.Location().Unreachable {
		return t.heading(""), nil, nil
	}
	part, err := t.page.Read(ctx, page.Snapshot, "", 0, bytes-cutNoteBytes)
	if part.Next < part.Total {
		part.Lines = append(part.Lines, fmt.Sprintf("(%d of %d lines. browser_snapshot with offset %[1]d continues.)", part.Next, part.Total))
	}
	return t.heading(part.Title), part.Lines, err
}
