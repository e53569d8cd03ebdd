// Package workspace joins a workspace's parts: its settings, its LAN, its far
// end, its agents, and the browser that they share.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"porthole/harness/api"
	"porthole/harness/internal/farend"
	"porthole/harness/internal/machine"
	"porthole/harness/internal/mcpserver"
	"porthole/harness/internal/pool"
	"porthole/harness/internal/profile"
	"porthole/harness/internal/stage"
	"porthole/harness/internal/tools"
	"porthole/images/guest"
	"porthole/images/install"
)

// Config is what a manager needs from its harness.
type Config struct {
	Home    api.Home
	Driver  machine.Driver
	Version string
	Log     *slog.Logger
}

// Manager owns a harness's workspaces and what they share.
type Manager struct {
	Config
	Installer *stage.Installer
	shells    shells
	Relays    Relays

	pool     *pool.Pool[*spare]
	seats    *seats
	profiles *profile.Store
	mcp      func() *mcpserver.Server
	calls    func() *callCounts

	mu         sync.Mutex
	workspaces map[string]*Workspace // by ID; nil once closed
	watchers   map[*func()]struct{}
}

// NewManager returns a manager with no workspace. It starts nothing.
func NewManager(config Config) *Manager {
	m := &Manager{Config: config, workspaces: map[string]*Workspace{}, watchers: map[*func()]struct{}{}, seats: newSeats()}
	m.Relays, m.profiles = m.newRelays(), profile.NewStore(config.Home)
	m.Installer = &stage.Installer{Store: install.Store{Dir: config.Home.ImageDir()}, Changed: m.changed}
	m.pool = pool.New(func(ctx context.Context) (*spare, error) { return startSpare(ctx, config.Driver) })
	// Built at first use, while Chromium starts, and not before it.
	list := sync.OnceValue(tools.List)
	m.calls = sync.OnceValue(func() *callCounts { return newCallCounts(list()) })
	m.mcp = sync.OnceValue(func() *mcpserver.Server {
		return mcpserver.New(config.Version, tools.Instructions(guest.WorkspaceIP), list())
	})
	return m
}

// Warm readies a spare browser in the background, unless a relay supplies the browser.
func (m *Manager) Warm() {
	if !m.Relays.Remote.Active() {
		m.pool.Warm()
	}
}

// Open returns the workspace of a folder on this host. Callers that have none
// pass "", and share one workspace whose file tools are refused.
func (m *Manager) Open(folder string) (*Workspace, error) {
	if folder == "" {
		host := farend.NewHost(m.userHome())
		host.Files = farend.Refusing{Reason: errors.New(
			"Porthole was started outside any project, so the file tools are off. Add --workspace DIR to its arguments.")}
		return m.open(ID(""), "No folder", "", host)
	}
	dir, err := CanonicalFolder(folder)
	if err != nil {
		return nil, err
	}
	return m.open(ID(dir), filepath.Base(dir), dir, farend.NewHost(dir, m.private()...))
}

func (m *Manager) userHome() string {
	dir, _ := os.UserHomeDir()
	return cmp.Or(dir, "/")
}

// private lists the folders of Porthole's own state, this harness's or not.
func (m *Manager) private() []string {
	return []string{
		m.Home.Dir,
		filepath.Join(m.userHome(), ".porthole"),
		filepath.Join(m.userHome(), "Library", "Application Support", "BromureAC"),
	}
}

// OpenRemote returns the workspace of something that is not this host, such as
// "ssh:user@host". farEnd replaces any that the workspace had.
func (m *Manager) OpenRemote(name string, farEnd farend.FarEnd) (*Workspace, error) {
	w, err := m.open(ID(name), name, "", farEnd)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.farEnd = farEnd
	return w, nil
}

func (m *Manager) open(id, name, folder string, farEnd farend.FarEnd) (*Workspace, error) {
	m.mu.Lock()
	w, known := m.workspaces[id]
	if !known && m.workspaces != nil {
		w = newWorkspace(m, id, name, folder, farEnd)
		m.workspaces[id] = w
	}
	m.mu.Unlock()
	if w == nil {
		return nil, pool.ErrClosed
	}
	if !known {
		m.changed()
	}
	return w, nil
}

// Find returns the workspace of an absolute folder or a remote name, or the open one with an ID.
func (m *Manager) Find(ref string) (*Workspace, error) {
	if ref == "" || filepath.IsAbs(ref) {
		return m.Open(ref)
	}
	if IsRemote(ref) {
		return m.open(ID(ref), ref, "", farend.Refusing{Reason: errNoRelay})
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if w := m.workspaces[ref]; w != nil {
		return w, nil
	}
	return nil, fmt.Errorf("no open workspace has the ID %.40q: `porthole status` lists them", ref)
}

// List returns the open workspaces by name.
func (m *Manager) List() []*Workspace {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.workspaces), func(a, b *Workspace) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
}

// Browsers returns how many browsers are starting, running or suspended.
func (m *Manager) Browsers() int { return m.seats.taken() }

// Watch calls changed, which must not block, whenever a workspace opens or its
// status or settings change.
func (m *Manager) Watch(changed func()) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.watchers[&changed] = struct{}{}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.watchers, &changed)
	}
}

func (m *Manager) changed() {
	m.mu.Lock()
	watchers := slices.Collect(maps.Keys(m.watchers))
	m.mu.Unlock()
	for _, changed := range watchers {
		(*changed)()
	}
}

// Close ends every machine and waits until they are gone.
func (m *Manager) Close() error {
	m.mu.Lock()
	workspaces := m.workspaces
	m.workspaces = nil
	m.mu.Unlock()
	var closing sync.WaitGroup
	for _, w := range workspaces {
		closing.Go(w.close)
	}
	defer closing.Wait()
	return m.pool.Close()
}
