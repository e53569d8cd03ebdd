package workspace

import (
	"context"
	"slices"
	"sync"
)

// shells are the panes that are attached to a harness.
type shells struct {
	mu sync.Mutex
	// ports has an entry for each reservation, so a port may be there twice.
	ports    []int
	sessions int
}

// ReservePort keeps a pane's own port from being forwarded, until release.
func (m *Manager) ReservePort(port int) (release func()) {
	m.shells.mu.Lock()
	defer m.shells.mu.Unlock()
	m.shells.ports = append(m.shells.ports, port)
	return func() {
		m.shells.mu.Lock()
		defer m.shells.mu.Unlock()
		at := slices.Index(m.shells.ports, port)
		m.shells.ports = slices.Delete(m.shells.ports, at, at+1)
	}
}

func (s *shells) reserved(port int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.ports, port)
}

// AttachPane counts a person as present in every workspace, until detach.
func (m *Manager) AttachPane() (detach func()) {
	m.Warm()
	m.shells.count(1)
	return func() { m.shells.count(-1) }
}

func (s *shells) count(more int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions += more
	return s.sessions
}

// PaneAttached reports whether there is a person to ask.
func (w *Workspace) PaneAttached() bool { return w.manager.shells.count(0) > 0 }

// InstallImage downloads the browser image, and then starts the browsers that panes are waiting for.
func (m *Manager) InstallImage(ctx context.Context, source string) {
	m.Installer.Install(ctx, source)
	for _, w := range m.List() {
		w.Stage.Retry()
	}
}

// HasTerminals reports whether ending the harness would end a shell that a person has used.
func (m *Manager) HasTerminals() bool {
	return slices.ContainsFunc(m.List(), func(w *Workspace) bool { return w.Stage.HasTerminal() })
}
