package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"porthole/harness/internal/browser/logs"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

const (
	// settleLimit is how long a usable page's work is waited for.
	settleLimit = 2 * time.Second
	// timerLimit is how long a timer is watched, unless a trace shows when it fires.
	timerLimit = 300 * time.Millisecond
	// stallLimit ends the wait for a blank page whose requests have stopped arriving.
	stallLimit = 6 * time.Second
)

// settler is one wait for a work to end.
type settler struct {
	tab *Tab
	*work
	loader     string
	deadline   time.Time
	progressAt time.Time
	pulse      page.Pulse
}

// settle waits for the work, and for nothing else. It names what is still pending when it stops waiting.
func (t *Tab) settle(ctx context.Context, w *work) (pending string, err error) {
	s := settler{tab: t, work: w, loader: w.from.Loader, deadline: time.Now().Add(settleLimit), progressAt: time.Now()}
	for {
		changed := t.page.Changed.Next()
		late := time.Now().After(s.deadline)
		wait, err := s.look(ctx, late)
		if err != nil {
			return "", err
		}
		if wait == 0 {
			return s.arriving(), nil
		}
		t.page.DropForeseen()
		if late && !s.isStillBlank() {
			return s.pending(), nil
		}
		if !late {
			wait = min(wait, time.Until(s.deadline)+time.Millisecond)
		}
		if err := page.Await(ctx, changed, wait); err != nil {
			return "", err
		}
	}
}

// look returns how long to wait, at most, before looking again, or 0 when the work has ended.
func (s *settler) look(ctx context.Context, late bool) (time.Duration, error) {
	const soon, now = 50 * time.Millisecond, time.Nanosecond
	at := s.tab.page.Location()
	if at.Loader != s.loader {
		s.loader, s.pulsed, s.timerUntil, late = at.Loader, false, time.Time{}, false
		if time.Since(s.began) < serverLimit {
			s.deadline = time.Now().Add(settleLimit)
		}
	}
	if at.PendingURL != "" || s.navigated(at) && at.Loading && !late {
		return settleLimit, nil
	}
	open, ended := s.tab.awaited(s.work)
	news := !s.pulsed || ended != s.ended
	if watch := time.Until(s.timerUntil); s.pulsed && !late && (len(open) > 0 || !news && watch > 0) {
		if len(open) > 0 {
			return soon, nil
		}
		return watch, nil
	}

	if news {
		s.progressAt = time.Now()
	}
	probe := page.Probe{NewPage: s.navigated(at), Fresh: news || time.Now().Before(s.watchUntil.Add(soon))}
	if s.then != nil && len(open) == 0 && !time.Now().Before(s.timerUntil) && !s.expectsMore(at) && !(news && s.tab.hasWorkers()) {
		probe.Then = s.then(probe.NewPage)
	}
	pulse, err := s.tab.page.Pulse(ctx, probe)
	if errors.Is(err, page.Navigated) {
		return soon, nil
	} else if err != nil {
		return 0, err
	}
	if s.direct == 0 {
		s.direct = s.tab.log.Mark()
	}
	if pulse.Timers {
		s.noteTimers(news, s.navigated(at))
	}
	s.pulse, s.pulsed, s.ended = pulse, true, ended
	s.expectsDownload = s.expectsDownload || pulse.Download

	if news {
		if pings := s.tab.pingWorkers(); len(pings) > 0 {
			s.workers = pings
			return now, awaitWorkers(ctx, pings)
		}
	}

	after := s.tab.page.Location()
	open, ended = s.tab.awaited(s.work)
	switch {
	case ended != s.ended || after.Loader != at.Loader || after.PendingURL != "":
		return now, nil
	case len(open) > 0 || pulse.Animating || s.navigated(after) && after.Loading || s.expectsMore(after):
		return soon, nil
	case s.trace != nil && time.Now().Before(s.timerUntil) && !s.navigated(after):
		until, own := s.trace.lastTimer(ctx, s.timerUntil)
		if s.timerUntil, s.trace = until, nil; !own {
			s.watchUntil = until
		}
		return now, nil
	}
	return min(max(time.Until(s.timerUntil), 0), soon), nil
}

// noteTimers starts a watch for a timer that the input or an answer set. One that
// another timer set gets only the rest of that watch, since it may be a clock.
func (s *settler) noteTimers(afterNews, navigated bool) {
	if afterNews {
		s.watchUntil = time.Now().Add(timerLimit)
	}
	if s.timerUntil.Before(s.watchUntil) {
		s.timerUntil = s.watchUntil
	}
	if !afterNews || !navigated {
		s.tab.locked(func() { s.tab.tracesLeft = tracedActions })
	}
}

func (s *settler) navigated(at page.Location) bool { return at.Loader != s.from.Loader }

// expectsMore reports something that has been asked for and is about to show.
func (s *settler) expectsMore(at page.Location) bool {
	t := s.tab
	var socketAt time.Time
	t.locked(func() { socketAt = t.socketAt })
	awaitsPopup := t.awaitsPopup()
	arriving := t.browser.findTab(func(popup *Tab) bool {
		return popup.openerID == t.id && popup.opened.After(s.began) && popup.isArriving()
	})
	downloads := t.downloadsSince(s.began) // After the popups, since one closes when its download has begun.
	return time.Since(at.RequestedAt) < timerLimit || time.Since(s.workerAt) < timerLimit ||
		awaitsPopup || arriving != nil ||
		socketAt.After(s.began) && time.Since(socketAt) < timerLimit ||
		s.expectsDownload && len(downloads) == 0 ||
		slices.ContainsFunc(downloads, func(d Download) bool { return d.State == Running })
}

// isStillBlank keeps the wait going for a new page that shows nothing yet, while its parts keep arriving.
func (s *settler) isStillBlank() bool {
	at := s.tab.page.Location()
	open, ended := s.tab.awaited(s.work)
	limit := s.tab.browser.stretch(stallLimit)
	return s.navigated(at) && at.PendingURL == "" && (s.pulse.Blank || !s.pulsed) && (len(open) > 0 || ended != s.ended || !s.pulsed) &&
		time.Since(s.progressAt) < limit && time.Since(s.began) < serverLimit+stallLimit
}

func (s *settler) pending() string {
	at := s.tab.page.Location()
	if at.PendingURL != "" {
		return "Still waiting for " + showURL(at.PendingURL) + " to answer."
	}
	open, _ := s.tab.awaited(s.work)
	if len(open) == 0 && s.navigated(at) && at.Loading {
		open = slices.DeleteFunc(s.tab.log.Requests(s.mark), func(r logs.Request) bool { return r.Done || isCall(r) })
	}
	names := requestNames(open)
	for _, d := range s.tab.downloadsSince(s.began) {
		if d.State == Running {
			names = append(names, "the download of "+text.Quote(d.Name, 220))
		}
	}
	if len(names) == 0 {
		return s.arriving()
	}
	return "Still pending: " + strings.Join(names, ", ")
}

// arriving names the answers that were taken for streams. One may only be slow, and change the page when it ends.
func (s *settler) arriving() string {
	if anyBusy(s.workers) {
		return "Still running: a worker's script."
	}
	if len(s.answeredAt) == 0 {
		return ""
	}
	open := slices.DeleteFunc(s.tab.log.Requests(s.mark), func(r logs.Request) bool {
		return r.Done || r.Arrived || s.answeredAt[r.ID].IsZero()
	})
	if len(open) == 0 {
		return ""
	}
	return "Still arriving: the answer to " + strings.Join(requestNames(open), ", ")
}

func requestNames(requests []logs.Request) (names []string) {
	for _, r := range requests[:min(len(requests), 3)] {
		names = append(names, text.Clip(r.Method, 20)+" "+showURL(r.URL))
	}
	if len(requests) > 3 {
		names = append(names, fmt.Sprintf("%d more requests", len(requests)-3))
	}
	return names
}

// catchUp waits for what a resumed page starts once its sockets have delivered what was held up.
func (t *Tab) catchUp(ctx context.Context) {
	if t.ailment() != nil || t.page.Location().URL == blank {
		return
	}
	w := t.newWork()
	if slices.ContainsFunc(t.log.Requests(0), func(r logs.Request) bool {
		return r.Type == "WebSocket" || r.Type == "EventSource" || !r.Done
	}) {
		w.timerUntil = time.Now().Add(timerLimit)
	}
	_, _ = t.settle(ctx, w) // The call that follows reports what is wrong with the tab.
}
