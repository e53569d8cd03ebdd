package workspace

import (
	"context"
	"log/slog"
	"sync"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/farend"
	"porthole/harness/internal/lan"
	"porthole/harness/internal/settings"
	"porthole/harness/internal/stage"
	"porthole/harness/internal/workmachine"
	"porthole/harness/internal/workspace/lifecycle"
	"porthole/images/guest"
)

// Workspace lasts as long as its harness. Its browsers come and go.
type Workspace struct {
	ID   string
	Name string
	// Folder is empty for a workspace that has none on this host.
	Folder string
	LAN    *lan.LAN
	Stage  *stage.Stage

	manager  *Manager
	log      *slog.Logger
	keeper   *lifecycle.Keeper[*sidecar]
	refs     *browser.Refs
	settings *liveSettings
	runner   *workmachine.Shared
	script   func() *Agent
	traced   browser.Follower
	profile  profileState

	mu      sync.Mutex
	farEnd  farend.FarEnd
	machine farend.FarEnd // the workspace machine's, while one runs
	agents  map[*Agent]struct{}
}

func newWorkspace(m *Manager, id, name, folder string, farEnd farend.FarEnd) *Workspace {
	w := &Workspace{
		ID: id, Name: name, Folder: folder,
		manager:  m,
		log:      m.Log.With("workspace", id),
		refs:     new(browser.Refs),
		settings: newLiveSettings(settings.NewStore(m.Home, id)),
		farEnd:   farEnd,
		agents:   map[*Agent]struct{}{},
	}
	w.LAN = lan.New(lan.Config{Reserved: m.shells.reserved, FarEnd: forwards{w}, SettingsCommand: w.settingsCommand(), Log: w.log})
	w.Stage = stage.New(w, m.changed)
	w.keeper = lifecycle.New(w.claim, timings(settings.Defaults()), m.changed)
	w.runner = w.newRunner()
	w.script = sync.OnceValue(w.newScriptAgent)
	w.log.Info("workspace opened", "name", name, "folder", folder)
	return w
}

// Browser claims or resumes the workspace's browser, and keeps it running until release.
func (w *Workspace) Browser(ctx context.Context) (b *browser.Browser, release func(), err error) {
	s, release, err := w.acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	return s.browser, release, nil
}

func (w *Workspace) acquire(ctx context.Context) (*sidecar, func(), error) {
	inForce, err := w.Settings()
	if err != nil {
		return nil, nil, err
	}
	s, release, err := w.keeper.Acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := s.forwardSettings(ctx, inForce.Ports); err != nil {
		release()
		return nil, nil, err
	}
	return s, release, nil
}

// Current returns the browser, which may be suspended, or nil. It wakes nothing.
func (w *Workspace) Current() *browser.Browser {
	if s, _ := w.keeper.Current(); s != nil {
		return s.browser
	}
	return nil
}

// AttachShell counts a pane's shell as attached, which shortens the wait for a teardown.
func (w *Workspace) AttachShell() (detach func()) {
	w.keeper.Attend(0, 1)
	return sync.OnceFunc(func() { w.keeper.Attend(0, -1) })
}

// Status describes the workspace.
func (w *Workspace) Status() api.Workspace {
	s, phase := w.keeper.Current()
	status := api.Workspace{
		ID: w.ID, Name: w.Name, Folder: w.Folder, IP: guest.WorkspaceIP,
		Browser: [...]api.BrowserState{
			lifecycle.Absent:    api.BrowserNone,
			lifecycle.Starting:  api.BrowserStarting,
			lifecycle.Running:   api.BrowserRunning,
			lifecycle.Suspended: api.BrowserSuspended,
		}[phase],
		Warning: w.profileWarning(),
		URLs:    []string{},
		Ports:   append([]int{}, w.LAN.Ports()...),
	}
	if s != nil {
		status.URLs = append(status.URLs, s.browser.URLs()...)
	}
	for _, agent := range w.listAgents() {
		if agent.connected {
			status.Agents++
		}
	}
	return status
}

func (w *Workspace) close() {
	defer w.Stage.Close()
	w.runner.Close()
	w.keeper.Close()
	_ = w.LAN.Close()
}
