package browser

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"porthole/harness/internal/browser/logs"
	"porthole/harness/internal/browser/page"
)

// Agent is one MCP session's standing in a browser: its current tab, and what it has been told.
type Agent struct {
	browser *Browser

	mu       sync.Mutex
	current  *Tab
	places   map[*Tab]*Place
	switches int
	dialogs  map[*Tab]Dialog // The open ones that it has been told of.
}

// Place is where an agent stands in one tab's logs. It is used during a visit to that tab.
type Place struct {
	// Network and Console are where the agent last cleared those logs.
	Network, Console logs.Mark

	// following is set from an action until the agent runs a script, whose changes are no news to it.
	following atomic.Bool

	mu       sync.Mutex // Visits overlap while one of them waits.
	problems logs.Mark
	notes    int
	at       page.Location
	changes  []string // To the page, that another agent's call has met.
}

// NewAgent returns a session that has no tab yet.
func (b *Browser) NewAgent() *Agent {
	b.mu.Lock()
	defer b.mu.Unlock()
	return &Agent{browser: b, places: map[*Tab]*Place{}, switches: b.switches}
}

// Browser is the browser that the agent is in.
func (a *Agent) Browser() *Browser { return a.browser }

// Close frees the agent's tab for the next session.
func (a *Agent) Close() { a.hold(nil) }

func (a *Agent) currentTab() *Tab {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.current
}

// Current returns the agent's tab. It starts on the selected tab, or on a new one if another agent holds that.
func (a *Agent) Current(ctx context.Context) (*Tab, error) {
	if t := a.currentTab(); t != nil {
		return t, nil
	}
	t, free := a.browser.Selected(), false
	if t != nil {
		t.locked(func() {
			if free = t.holder == nil; free {
				t.holder = a
			}
		})
	}
	if !free {
		return a.OpenTab(ctx)
	}
	a.hold(t)
	return t, nil
}

// OpenTab opens a blank tab and makes it current.
func (a *Agent) OpenTab(ctx context.Context) (*Tab, error) {
	t, err := a.browser.NewTab(ctx)
	if err == nil {
		a.hold(t)
	}
	return t, err
}

// Activate makes the tab current, and shows it.
func (a *Agent) Activate(t *Tab) {
	a.hold(t)
	a.browser.follow(t)
	t.raise()
}

func (a *Agent) hold(t *Tab) {
	a.mu.Lock()
	old := a.current
	a.current = t
	a.mu.Unlock()
	if old != nil && old != t {
		old.locked(func() {
			if old.holder == a {
				old.holder = nil
			}
		})
	}
	if t != nil {
		t.locked(func() { t.holder = a })
		a.placeIn(t)
	}
}

// leaveClosed moves the agent off its current tab once that has closed, and says where to.
func (a *Agent) leaveClosed(t *Tab) string {
	if !t.isClosed() || a.currentTab() != t {
		return ""
	}
	candidates := a.browser.Tabs()
	if opener := a.browser.Tab(t.openerID); opener != nil {
		candidates = append(candidates, opener)
	}
	for _, next := range slices.Backward(candidates) {
		if !next.heldByOther(a) {
			a.Activate(next)
			return fmt.Sprintf(" The current tab is now %d: %s", next.id, showURL(next.page.Location().URL))
		}
	}
	a.hold(nil)
	return " The next call opens a blank tab."
}

func (t *Tab) heldByOther(a *Agent) (held bool) {
	t.locked(func() { held = t.holder != nil && t.holder != a })
	return held
}

// CloseTab closes a tab after the calls that came before, unless they take long,
// and says which one is current if that changes.
func (a *Agent) CloseTab(ctx context.Context, t *Tab) (string, error) {
	turn := t.turns.Join()
	defer turn.Leave()
	if turn.ahead != nil {
		if err := page.Await(ctx, turn.ahead, page.Patience); err != nil {
			return "", err
		}
	}
	if err := t.Close(ctx); err != nil {
		return "", err
	}
	return fmt.Sprintf("Closed tab %d.%s", t.id, a.leaveClosed(t)), nil
}

// Tab returns the tab with this id, or the current one for 0.
func (a *Agent) Tab(ctx context.Context, id int) (*Tab, error) {
	if id == 0 {
		return a.Current(ctx)
	}
	if t := a.browser.Tab(id); t != nil {
		return t, nil
	}
	var ids []string
	for _, t := range a.browser.Tabs() {
		ids = append(ids, strconv.Itoa(t.id))
	}
	return nil, fmt.Errorf("There is no tab %d. The open tabs are %s; browser_list_tabs describes them.", id, strings.Join(ids, ", "))
}

// placeIn starts an agent in a tab at the present: what happened before is in the logs, not in its replies.
// A popup of one of its own tabs is news from the start.
func (a *Agent) placeIn(t *Tab) *Place {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.places[t] == nil {
		_, last := t.notesAfter(0)
		a.places[t] = &Place{problems: t.log.Mark(), notes: last}
		if opener := a.browser.Tab(t.openerID); a.places[opener] != nil {
			a.places[t] = new(Place)
		}
	}
	return a.places[t]
}

// News returns what has happened in the agent's tabs since its last reply, apart from in the tab that it is about to visit.
func (a *Agent) News(ctx context.Context, except *Tab) (lines []string) {
	a.browser.mu.Lock()
	switches, selected := a.browser.switches, a.browser.selected
	a.browser.mu.Unlock()
	a.mu.Lock()
	if a.switches != switches && a.current != nil && selected != nil && selected != a.current {
		lines = append(lines, fmt.Sprintf("The person switched to tab %d. Your current tab is still %d.", selected.id, a.current.id))
	}
	a.switches = switches
	maps.DeleteFunc(a.places, func(t *Tab, _ *Place) bool { return t.isClosed() })
	places := maps.Clone(a.places)
	a.mu.Unlock()
	lines = append(lines, a.newDialogs(except)...)
	for _, t := range slices.SortedFunc(maps.Keys(places), func(x, y *Tab) int { return x.id - y.id }) {
		var idle bool
		if t.locked(func() { idle = t.visits == 0 }); t == except || !idle || t.heldByOther(a) {
			continue
		}
		for _, line := range places[t].events(ctx, t) {
			lines = append(lines, fmt.Sprintf("In tab %d: %s", t.id, line))
		}
	}
	return lines
}

// newDialogs names those that wait in other tabs. The tab that is being visited speaks for itself.
func (a *Agent) newDialogs(visited *Tab) (lines []string) {
	open := map[*Tab]Dialog{}
	for _, t := range a.browser.Tabs() {
		if dialog, is := t.Dialog(); is && !t.heldByOther(a) {
			open[t] = dialog
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for t, dialog := range open {
		if t != visited && a.dialogs[t] != dialog {
			lines = append(lines, fmt.Sprintf("In tab %d: %s", t.id, dialog.Error()))
		}
	}
	a.dialogs = open
	slices.Sort(lines)
	return lines
}
