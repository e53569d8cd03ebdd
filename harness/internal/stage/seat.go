package stage

import (
	"cmp"
	"slices"

	"porthole/harness/api"
	"porthole/harness/internal/browser/view"
)

// Seat is one pane that has this workspace selected.
type Seat struct {
	stage    *Stage
	newFrame func()
	show     api.Show // Guarded by the stage's lock.
}

// Join adds a pane, hidden until its first Show. newFrame must not block.
func (s *Stage) Join(newFrame func()) *Seat {
	seat := &Seat{stage: s, newFrame: newFrame}
	s.update(func() { s.seat(append(slices.Clone(s.seats), seat)) })
	return seat
}

// Leave takes the pane away.
func (seat *Seat) Leave() {
	s := seat.stage
	s.update(func() { s.seat(seat.others()) })
}

// Show takes the pane's visibility and room. Of several panes, the viewport follows the one that changed last.
func (seat *Seat) Show(show api.Show) {
	s := seat.stage
	s.update(func() {
		seat.show = show
		s.seat(append(seat.others(), seat))
	})
	seat.newFrame()
}

// View returns the browser if this pane shows it, or nil.
func (seat *Seat) View() *view.View {
	s := seat.stage
	s.mu.Lock()
	defer s.mu.Unlock()
	if !seat.show.Visible || s.showing == nil {
		return nil
	}
	return s.showing.view
}

// Zoom takes one step in the direction of step's sign, or for 0 returns to actual size.
func (s *Stage) Zoom(step int) {
	levels := []float64{0.5, 0.67, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3}
	s.update(func() {
		next := slices.Index(levels, s.zoom) + cmp.Compare(step, 0)
		if s.zoom = levels[min(max(next, 0), len(levels)-1)]; step == 0 {
			s.zoom = 1
		}
	})
}

func (seat *Seat) others() []*Seat {
	return slices.DeleteFunc(slices.Clone(seat.stage.seats), func(other *Seat) bool { return other == seat })
}

func (s *Stage) seat(seats []*Seat) {
	s.seats = seats
	s.audience.Store(&seats)
}

// announceFrame runs on the browser's reader, so it takes no lock.
func (s *Stage) announceFrame() {
	for _, seat := range *s.audience.Load() {
		seat.newFrame()
	}
}
