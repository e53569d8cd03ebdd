// Package stage is the person's side of a workspace: whether its browser is
// shown, its terminal, and what its agent does and asks. All of that outlives
// the panes, which come and go as seats.
package stage

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/view"
	"porthole/harness/internal/farend"
	"porthole/images/install"
)

// restartPause keeps a browser that dies as it starts from spinning the harness.
const restartPause = 250 * time.Millisecond

// Workspace is what a stage needs of its workspace.
type Workspace interface {
	Browser(ctx context.Context) (b *browser.Browser, release func(), err error)
	// Current wakes nothing, and may return nil.
	Current() *browser.Browser
	Forward(ctx context.Context, port int) error
	FarEnd() farend.FarEnd
	PaneAttached() bool
}

// Stage belongs to one workspace.
type Stage struct {
	workspace Workspace
	changed   func()
	life      context.Context
	end       context.CancelFunc
	showings  sync.WaitGroup
	terminal  terminalSlot
	// audience is a copy of seats.
	audience atomic.Pointer[[]*Seat]

	mu             sync.Mutex
	open           bool
	closedByPerson bool
	takenOver      bool
	zoom           float64
	// seats end with the one whose size the viewport follows.
	seats    []*Seat
	showing  *showing
	calls    []*call
	working  int
	question *question
}

// showing is a time during which some pane shows the browser, and so keeps it running.
type showing struct {
	stop    context.CancelFunc
	view    *view.View
	failure error
}

// New returns a closed stage. It calls changed, which must not block, after each change of State.
func New(workspace Workspace, changed func()) *Stage {
	s := &Stage{workspace: workspace, changed: changed, zoom: 1}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Close ends the terminal and lets go of the browser.
func (s *Stage) Close() {
	s.update(s.end)
	s.terminal.close()
	s.showings.Wait()
}

// SetOpen is the person's choice. Opening also retries a browser that did not start.
func (s *Stage) SetOpen(open bool) {
	s.update(func() { s.open, s.closedByPerson = open, !open })
	s.Retry()
}

// Retry starts again a browser that did not start.
func (s *Stage) Retry() {
	s.update(func() {
		if s.showing != nil && s.showing.failure != nil {
			s.stopShowing()
		}
	})
}

// SetTakenOver refuses the agent's actions, or allows them again.
func (s *Stage) SetTakenOver(takenOver bool) {
	s.update(func() { s.takenOver = takenOver })
	if b := s.workspace.Current(); b != nil {
		b.SetTakenOver(takenOver)
	}
}

// Adopt prepares a new browser before anyone acts in it, so that its first page is laid out for the pane.
func (s *Stage) Adopt(b *browser.Browser) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b.SetTakenOver(s.takenOver)
	if leader := s.leader(); leader != nil {
		view.Fit(b, leader.show, s.zoom)
	}
}

// update makes a change under the lock, and then does what follows from it.
func (s *Stage) update(change func()) {
	s.mu.Lock()
	change()
	switch leader := s.leader(); {
	case leader == nil:
		s.stopShowing()
	case s.showing == nil:
		s.startShowing()
	case s.showing.view != nil:
		s.showing.view.Fit(leader.show, s.zoom)
	}
	s.mu.Unlock()
	s.changed()
}

// leader is the seat that the viewport follows, or nil while no pane shows the browser.
func (s *Stage) leader() *Seat {
	for i := len(s.seats) - 1; i >= 0 && s.open && s.life.Err() == nil; i-- {
		if s.seats[i].show.Visible {
			return s.seats[i]
		}
	}
	return nil
}

func (s *Stage) stopShowing() {
	if s.showing == nil {
		return
	}
	s.showing.stop()
	if s.showing.view != nil {
		s.showing.view.Close()
	}
	s.showing = nil
}

func (s *Stage) startShowing() {
	ctx, stop := context.WithCancel(s.life)
	started := &showing{stop: stop}
	s.showing = started
	s.showings.Go(func() { s.show(ctx, started) })
}

// show holds one browser. When that ends, the next update starts another.
func (s *Stage) show(ctx context.Context, this *showing) {
	b, release, err := s.workspace.Browser(ctx)
	if err != nil {
		s.update(func() { this.failure = err })
		return
	}
	defer release()
	s.update(func() {
		if s.showing == this {
			this.view = view.Open(b, view.Config{Forward: s.workspace.Forward, Changed: s.changed, NewFrame: s.announceFrame})
		}
	})
	select {
	case <-ctx.Done():
	case <-b.Done():
		time.Sleep(restartPause)
		s.update(func() {
			if s.showing == this {
				s.stopShowing()
			}
		})
	}
}

// View returns the browser as the panes have it, or nil.
func (s *Stage) View() *view.View {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.showing == nil {
		return nil
	}
	return s.showing.view
}

// Busy reports whether the agent is in a call, and whether it waits for the person.
func (s *Stage) Busy() (working, waiting bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.calls {
		waiting = waiting || c.running && c.tool == "browser_pick_element"
	}
	return s.working > 0, waiting || s.asking() != ""
}

// State returns the stage's part of what a pane shows, and the view that it describes, if any.
func (s *Stage) State() (api.PaneState, *view.View) {
	s.mu.Lock()
	state := api.PaneState{Open: s.open, TakenOver: s.takenOver, Question: s.asking(), Activity: []api.Activity{}}
	for _, c := range s.calls {
		state.Activity = append(state.Activity, c.describe())
	}
	if s.showing != nil && s.showing.failure != nil {
		state.Failure, state.Image.Needed = s.showing.failure.Error(), errors.Is(s.showing.failure, install.ErrNotInstalled)
	}
	s.mu.Unlock()
	shown := s.View()
	if shown != nil {
		state.Browser = shown.State()
	}
	return state, shown
}
