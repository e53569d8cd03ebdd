package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Script returns the session that a workspace's `porthole call`s share. It is
// never closed, and does not count as a connected agent.
func (w *Workspace) Script() *Agent { return w.script() }

// A script has no connection whose drop would tell it that its harness ended,
// so its session leaves a mark for the next harness to find.
func (w *Workspace) newScriptAgent() *Agent {
	agent := w.addAgent(&Agent{workspace: w})
	_ = os.MkdirAll(w.manager.scriptMarks(), 0o700) // without a mark, only the notice is lost
	if err := os.Mkdir(filepath.Join(w.manager.scriptMarks(), w.ID), 0o700); errors.Is(err, fs.ErrExist) {
		agent.loss.Store(new(lostToRestart))
	}
	return agent
}

// ForgetScripts lets scripts start afresh, with no word of an earlier browser,
// as they expect after `porthole stop`.
func (m *Manager) ForgetScripts() error { return os.RemoveAll(m.scriptMarks()) }

func (m *Manager) scriptMarks() string { return filepath.Join(m.Home.RunDir(), "scripts") }
