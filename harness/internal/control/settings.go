package control

import (
	"net/http"
)

func (s *Server) reloadSettings(http.ResponseWriter, *http.Request) error {
	for _, workspace := range s.workspaces.List() {
		_, _ = workspace.ReloadSettings() // its own next call reports a fault
	}
	return nil
}
