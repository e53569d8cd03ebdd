package control

import (
	"net/http"

	"porthole/harness/api"
)

func (s *Server) listSettings(w http.ResponseWriter, r *http.Request) error {
	workspace, err := s.workspace(r)
	if err != nil {
		return err
	}
	s.reloadSettings()
	inForce, err := workspace.Settings()
	if err != nil {
		return err
	}
	return writeJSON(w, inForce.List())
}

func (s *Server) changeSetting(_ http.ResponseWriter, r *http.Request) error {
	workspace, err := s.workspace(r)
	if err != nil {
		return err
	}
	change, err := readJSON[api.SettingChange](r)
	if err != nil {
		return err
	}
	if err := workspace.ChangeSetting(change.Key, change.Value); err != nil {
		return err
	}
	s.reloadSettings()
	return nil
}

// reloadSettings brings changed files into force in workspaces that are making no calls.
func (s *Server) reloadSettings() {
	for _, workspace := range s.workspaces.List() {
		_, _ = workspace.ReloadSettings() // its own next call reports a fault
	}
}
