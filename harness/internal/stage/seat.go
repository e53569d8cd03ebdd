package stage

import (
	"slices"

	"porthole/harness/api"
	"porthole/harness/internal/browser/view"
)

// The range of the pane's zoom.
const (
	minZoom = 0.5
	maxZoom = 3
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

// SetZoom scales the page in every pane.
func (s *Stage) SetZoom(zoom float64) {
	s.update(func() { s.zoom = min(max(zoom, minZoom), maxZoom) })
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
