package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	pagedomain "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
)

const (
	// suspectAfter is how long a call runs before the page is asked whether it lives.
	suspectAfter = time.Second
	frozenAfter  = 6 * time.Second
	// bytesPerSecond is how slowly a busy machine may lay HTML out.
	bytesPerSecond = 100 << 10
	// thawAfter is how long a navigation lets the old page's script run on.
	thawAfter = 500 * time.Millisecond
)

var errFrozen = errors.New("The tab is frozen: a script has been running without a pause. browser_reload or browser_navigate revives it.")

var errFrozenFrame = errors.New("A frame of the page is frozen: its script has been running without a pause. browser_reload revives it.")

// ping is a question that a page answers as soon as its main thread is free.
type ping struct {
	reply cdp.Reply[runtime.EvaluateResult]
	sent  time.Time
}

func pingOf(s *cdp.Session) ping {
	return ping{cdp.Send(s, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"}), time.Now()}
}

func (p ping) unanswered() bool { return !p.sent.IsZero() && !page.Closed(p.reply.Done()) }

func (p ping) outlasts(limit time.Duration) bool { return p.unanswered() && time.Since(p.sent) > limit }

// sendPing returns the ping that is still out, or a new one.
func (t *Tab) sendPing() ping {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.ping.unanswered() {
		t.ping = pingOf(t.session)
	}
	return t.ping
}

func (t *Tab) isBusy() (busy bool) {
	t.locked(func() { busy = t.ping.unanswered() })
	return busy
}

// ailment says why the tab cannot be used now, if that is known.
func (t *Tab) ailment() error {
	navigating, heldUp := t.page.Location().PendingURL != "", t.heldUpBy()
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.isClosed():
		return errClosed
	case t.crashed:
		return errCrashed
	case t.dialog != nil:
		return *t.dialog
	case navigating:
		t.ping = ping{} // Chromium holds it back, which says nothing of the page.
	case heldUp != nil && t.ping.outlasts(t.browser.stretch(thawAfter)):
		return heldUp
	case t.ping.unanswered() && t.isOverdue(t.ping):
		return errFrozen
	}
	return nil
}

// isOverdue allows for a ping that is queued behind a flood of the page's own events, and for
// the time that a huge document takes to lay out. The caller holds t.mu.
func (t *Tab) isOverdue(p ping) bool {
	waited, limit := time.Since(p.sent), t.browser.stretch(frozenAfter)
	limit += time.Duration(min(t.response.bytes/bytesPerSecond, 60)) * time.Second
	return waited > limit && time.Since(t.session.HeardAt()) > limit/2 || waited > serverLimit
}

func (t *Tab) interrupt(cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for cancel := range t.interrupts {
		(*cancel)(cause)
	}
}

// guard returns a context that ends, with the reason, when a dialog opens or the tab crashes, freezes or closes.
func (t *Tab) guard(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	t.locked(func() { t.interrupts[&cancel] = struct{}{} })
	if err := t.ailment(); err != nil {
		cancel(err)
	}
	watchdog := time.AfterFunc(suspectAfter, func() {
		var framePing ping
		for ctx.Err() == nil {
			if frame := t.page.Subject(); frame == nil {
				framePing = ping{}
			} else if !framePing.unanswered() {
				framePing = pingOf(frame)
			}
			if t.page.Location().PendingURL == "" {
				t.sendPing()
			}
			if err := t.ailment(); err != nil {
				cancel(err)
			} else if framePing.outlasts(t.browser.stretch(frozenAfter)) {
				cancel(errFrozenFrame)
			} else if page.Closed(t.browser.Done()) {
				cancel(cdp.ErrClosed)
			}
			_ = page.Await(ctx, nil, suspectAfter/4)
		}
	})
	return ctx, func() {
		watchdog.Stop()
		cancel(nil)
		t.locked(func() { delete(t.interrupts, &cancel) })
	}
}

// await waits up to limit for a state of the tab, and reports whether it came.
func (t *Tab) await(ctx context.Context, limit time.Duration, reached func(page.Location) bool) (bool, error) {
	for deadline := time.Now().Add(limit); ; {
		changed := t.page.Changed.Next()
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
		if came := reached(t.page.Location()); came || !time.Now().Before(deadline) {
			return came, nil
		}
		if page.Closed(t.browser.Done()) {
			return false, cdp.ErrClosed
		}
		_ = page.Await(ctx, changed, min(time.Until(deadline), suspectAfter))
	}
}

// awaitDocument lets a navigation that is under way arrive, and a new popup load.
func (t *Tab) awaitDocument(ctx context.Context) error {
	if t.openerID != 0 {
		_, _ = t.await(ctx, settleLimit-time.Since(t.opened), func(at page.Location) bool { return at.Moves > 0 && !at.Loading })
	}
	arrived, err := t.await(ctx, page.Patience, func(at page.Location) bool { return at.PendingURL == "" })
	if arrived || err != nil {
		return err
	}
	at := t.page.Location()
	if time.Since(at.PendingSince) > serverLimit {
		return t.giveUpOn(at.PendingURL)
	}
	return stillWaiting(at)
}

func stillWaiting(at page.Location) error {
	return fmt.Errorf("The tab has waited %s for an answer from %s. Call browser_wait_for, or navigate elsewhere.",
		time.Since(at.PendingSince).Round(time.Second), showURL(at.PendingURL))
}

func (t *Tab) giveUpOn(url string) error {
	t.Stop()
	return fmt.Errorf("%s did not answer in %s, so loading was stopped. Check that its server is not stuck.", showURL(url), serverLimit)
}

// Stop stops loading.
func (t *Tab) Stop() { cdp.Send(t.session, pagedomain.StopLoading, cdp.Empty{}) }

// revive clears the way for a navigation. In an endless loop a same-site
// navigation hangs, and so does anything sent after it, so this comes first.
func (t *Tab) revive(ctx context.Context) error {
	if dialog, open := t.Dialog(); open {
		if err := t.AnswerDialog(ctx, false, ""); err != nil {
			return err
		}
		t.note("Dismissed the " + dialog.words() + ".")
	}
	if t.page.Location().PendingURL != "" {
		t.Stop()
		if _, err := t.await(ctx, thawAfter, func(at page.Location) bool { return at.PendingURL == "" }); err != nil {
			return err
		}
	}
	if t.Info().Crashed {
		return nil
	}
	ping := t.sendPing()
	if err := page.Await(ctx, ping.reply.Done(), t.browser.stretch(thawAfter)-time.Since(ping.sent)); err != nil || !ping.unanswered() {
		return err
	}
	if err := t.heldUpBy(); err != nil {
		return err
	}
	t.note("The page was not answering, so its scripts were stopped.")
	t.locked(func() { t.halted = true })
	return t.stopScripts(ctx)
}

// stopScripts ends the running script, and the timers that would start it again.
func (t *Tab) stopScripts(ctx context.Context) error {
	const tries, clearTimers = 3, `{
		for (let id = setTimeout(() => {}), n = 0; id > 0 && n < 1e5; id--, n++) clearTimeout(id)
		for (let id = requestAnimationFrame(() => {}), n = 0; id > 0 && n < 1e3; id--, n++) cancelAnimationFrame(id)
	}`
	cleared := cdp.Send(t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: clearTimers, Silent: new(true)})
	for range tries {
		cdp.Send(t.session, runtime.TerminateExecution, cdp.Empty{})
		if err := page.Await(ctx, cleared.Done(), t.browser.stretch(thawAfter)); err != nil || page.Closed(cleared.Done()) {
			return err
		}
	}
	// What still holds the page goes only with its process.
	cdp.Send(t.session, pagedomain.Crash, cdp.Empty{})
	_, err := t.await(ctx, page.Patience, func(page.Location) bool { return t.Info().Crashed })
	return err
}

func (b *Browser) stretch(limit time.Duration) time.Duration {
	return limit * time.Duration(b.slowness)
}
