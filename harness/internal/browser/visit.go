package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"porthole/harness/internal/browser/page"
)

const (
	// detailLimit bounds the wait for a failed request's body or an exception's source line.
	detailLimit = 1500 * time.Millisecond
	lateLimit   = time.Second
)

// ErrTakenOver refuses an agent's action.
var ErrTakenOver = errors.New("The person has taken over the browser, so actions are refused until they turn off Take over in the pane (porthole pane). Reading the page still works.")

// Visit is one call's use of a tab. Visits to a tab run in the order in which they were made.
type Visit struct {
	Tab *Tab
	// Late is what happened since the agent's last reply. It opens this one.
	Late []string

	agent *Agent
	place *Place
	turn  Turn
	// moved says that the tab is not the one that the agent takes for current.
	moved string
}

// Visit takes the next place in the queue of the tab with this id, or of the current tab for 0. Begin it, and End it.
func (a *Agent) Visit(ctx context.Context, id int) (*Visit, error) {
	v := &Visit{agent: a}
	if gone := a.currentTab(); id == 0 && gone != nil && gone.isClosed() {
		v.moved = fmt.Sprintf("Tab %d has closed.%s", gone.id, a.leaveClosed(gone))
	}
	t, err := a.Tab(ctx, id)
	if err != nil {
		return nil, err
	}
	t.locked(func() { t.visits++ })
	v.Tab, v.place, v.turn = t, a.placeIn(t), t.turns.Join()
	return v, nil
}

// Begin waits for the visit's turn.
func (v *Visit) Begin(ctx context.Context) error {
	if err := v.turn.Wait(ctx); err != nil {
		return err
	}
	v.Tab.page.ForgetSubject()
	if v.moved != "" {
		v.Late = append(v.Late, v.moved)
	}
	v.Late = append(v.Late, v.agent.News(ctx, v.Tab)...)
	if news := v.place.arrive(v.Tab.page.Location()); news != "" {
		v.Late = append(v.Late, news)
	}
	v.Late = append(v.Late, v.place.events(ctx, v.Tab)...)
	v.Late = append(v.Late, v.lateChanges(ctx)...)
	return nil
}

// lateChanges waits only briefly for a busy page, since the call may not need it at all.
func (v *Visit) lateChanges(ctx context.Context) []string {
	t := v.Tab
	following := v.place.following.Load()
	if !following && !t.heldByOther(v.agent) || t.ailment() != nil || t.isBusy() || t.page.Location().Unreachable {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, t.browser.stretch(lateLimit))
	defer cancel()
	lines := t.page.Late(ctx).Lines
	if v.tellHolder(lines); !following {
		return nil
	}
	return lines
}

// tellHolder passes changes on to the agent whose current tab this is. The page tells each change only once.
func (v *Visit) tellHolder(changes []string) {
	const most = 30
	var holder *Agent
	if v.Tab.locked(func() { holder = v.Tab.holder }); holder == nil || holder == v.agent {
		return
	}
	p := holder.placeIn(v.Tab)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changes = append(p.changes, changes...); len(p.changes) > most {
		p.changes = append(p.changes[:most], page.MoreChanged)
	}
}

// End lets the next visit go, and the viewport follow the pane again.
func (v *Visit) End() {
	v.turn.Leave()
	v.Tab.locked(func() { v.Tab.visits-- })
	v.Tab.applyViewport()
}

// StepAside lets later calls on the tab go ahead, for a visit that now only waits.
func (v *Visit) StepAside() { v.turn.Leave() }

// Place is where the agent stands in the tab's logs.
func (v *Visit) Place() *Place { return v.place }

// arrive notes where the agent knows the tab to be, and words how that differs from before.
func (p *Place) arrive(at page.Location) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.at
	switch p.at = at; {
	case before.Loader == "":
	case before.Loader != at.Loader:
		return "The tab loaded " + showURL(at.URL)
	case before.URL != at.URL:
		return "The URL is now " + showURL(at.URL)
	}
	return ""
}

// skipProblems passes over the failures so far, which the reply words in its own way.
func (p *Place) skipProblems(t *Tab) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.problems = t.log.Mark()
}

// events returns the tab's dialogs, popups, downloads and failures that the agent has not been told of.
func (p *Place) events(ctx context.Context, t *Tab) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	limit := t.browser.stretch(detailLimit)
	if t.ailment() != nil || t.page.Location().PendingURL != "" {
		limit = 0
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var notes, problems []string
	notes, p.notes = t.notesAfter(p.notes)
	problems, p.problems = t.log.Problems(ctx, p.problems)
	lines := slices.Concat(notes, problems, p.changes)
	p.changes = nil
	return lines
}

// mayAct refuses what would change the page while that is not the agent's to do.
func (v *Visit) mayAct() error {
	b := v.Tab.browser
	if b.TakenOver() {
		return ErrTakenOver
	}
	if pick, on := b.Pick(); on && pick.Tab == v.Tab {
		return errors.New("The person is picking an element in this tab, so input is refused until that ends.")
	}
	b.follow(v.Tab)
	return nil
}

// explain says which navigation is in the way.
func (t *Tab) explain(err error) error {
	if at := t.page.Location(); errors.Is(err, page.Navigated) && at.PendingURL != "" {
		return stillWaiting(at)
	}
	return err
}

// Watch runs something that only looks at the page. Its context ends when the tab cannot answer.
func (v *Visit) Watch(ctx context.Context, look func(context.Context) error) error {
	v.Tab.raise()
	guarded, done := v.Tab.guard(ctx)
	defer done()
	if guarded.Err() != nil {
		return context.Cause(guarded)
	}
	err := look(guarded)
	if err != nil && guarded.Err() != nil {
		return context.Cause(guarded)
	}
	return v.Tab.explain(err)
}

// Read is Watch, after a navigation that is under way has arrived.
func (v *Visit) Read(ctx context.Context, look func(context.Context) error) error {
	return v.Watch(ctx, func(ctx context.Context) error {
		if err := v.Tab.awaitDocument(ctx); err != nil {
			return err
		}
		return look(ctx)
	})
}

// Evaluate runs a script in the page. A promise that is pending holds up no other call.
func (v *Visit) Evaluate(ctx context.Context, expression string) (value string, err error) {
	if v.Tab.browser.TakenOver() {
		return "", ErrTakenOver
	}
	if v.moved != "" {
		return "", errElsewhere
	}
	v.place.following.Store(false)
	err = v.Read(ctx, func(ctx context.Context) (err error) {
		value, err = v.Tab.page.Evaluate(ctx, expression, v.StepAside)
		return err
	})
	return value, err
}

var errElsewhere = errors.New("Nothing was done, since the call was meant for the tab that has closed. Call again to use the current tab.")

// Describe words the page as a navigation does.
func (v *Visit) Describe(ctx context.Context) (words string, err error) {
	err = v.Read(ctx, func(ctx context.Context) error {
		head, body, err := v.Tab.glimpse(ctx, glimpseBytes)
		words = joinLines(append(head, body...))
		v.place.arrive(v.Tab.page.Location())
		return err
	})
	return words, err
}
