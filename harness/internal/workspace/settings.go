package workspace

import (
	"fmt"
	"sync"
	"sync/atomic"

	"porthole/harness/internal/lan"
	"porthole/harness/internal/settings"
	"porthole/harness/internal/workspace/lifecycle"
)

// liveSettings follows a workspace's files, which a person may edit at any time.
type liveSettings struct {
	store   settings.Store
	inForce atomic.Pointer[settings.Settings] // the last that loaded

	mu    sync.Mutex
	stamp settings.Stamp // the zero stamp is that of no files, and so of the defaults
	err   error
}

func newLiveSettings(store settings.Store) *liveSettings {
	live := &liveSettings{store: store}
	live.inForce.Store(new(settings.Defaults()))
	return live
}

// Settings returns the settings in force, after taking in any change to their files.
func (w *Workspace) Settings() (settings.Settings, error) { return w.loadSettings(false) }

// ReloadSettings reads the files even if they look unchanged, as two quick
// writes of one length do.
func (w *Workspace) ReloadSettings() (settings.Settings, error) { return w.loadSettings(true) }

// ChangeSetting saves a value, written as on the command line, and brings it into force.
func (w *Workspace) ChangeSetting(key, value string) error {
	if err := w.settings.store.Set(key, value); err != nil {
		return err
	}
	_, err := w.ReloadSettings()
	return err
}

func (w *Workspace) loadSettings(always bool) (settings.Settings, error) {
	live := w.settings
	live.mu.Lock()
	before := live.inForce.Load()
	if stamp := live.store.Stamp(); always || stamp != live.stamp {
		live.stamp, live.err = stamp, w.applySettings()
	}
	now, err := live.inForce.Load(), live.err
	live.mu.Unlock()

	if now.StaySignedIn != before.StaySignedIn {
		w.keeper.Restart()
	}
	if now != before {
		w.manager.changed()
	}
	return *now, err
}

func (w *Workspace) applySettings() error {
	loaded, err := w.settings.store.Load()
	if err != nil {
		return fmt.Errorf("Porthole's settings cannot be read until a person corrects %w", err)
	}
	allow, err := lan.ParseAllow(loaded.Allow)
	if err != nil {
		return err
	}
	w.LAN.SetAllow(allow)
	w.keeper.SetTimings(timings(loaded))
	w.settings.inForce.Store(&loaded)
	return nil
}

func timings(s settings.Settings) lifecycle.Timings {
	return lifecycle.Timings{Suspend: s.SuspendAfter, Teardown: s.TeardownAfter, UnattendedTeardown: s.UnattendedTeardownAfter}
}
