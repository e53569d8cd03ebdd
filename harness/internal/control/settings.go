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
	inForce, err := workspace.Settings()
	if err != nil {
		return err
	}
	return writeJSON(w, inForce.List())
}

func (s *Server) changeSetting(w http.ResponseWriter, r *http.Request) error {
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
	return s.reloadSettings(w, r) // the setting may be a shared one
}

func (s *Server) reloadSettings(http.ResponseWriter, *http.Request) error {
	for _, workspace := range s.workspaces.List() {
		_, _ = workspace.ReloadSettings() // its own next call reports a fault
	}
	return nil
}
