package control

import (
	"net/http"

	"porthole/harness/api"
)

func (s *Server) describe(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, s.harness)
}

func (s *Server) status(w http.ResponseWriter, _ *http.Request) error {
	status := api.Status{Harness: s.harness, MaxBrowsers: s.workspaces.MaxBrowsers(), Workspaces: []api.Workspace{}}
	status.Relayed = s.workspaces.Relays.Remote.Active()
	for _, workspace := range s.workspaces.List() {
		status.Workspaces = append(status.Workspaces, workspace.Status())
	}
	return writeJSON(w, status)
}

func (s *Server) shutDown(_ http.ResponseWriter, r *http.Request) error {
	request, err := readJSON[api.StopRequest](r)
	if err != nil {
		return err
	}
	if request.IfUnused && !s.unused(1) {
		return &api.Error{Status: http.StatusConflict, Message: "the harness is in use"}
	}
	s.log.Info("stopping: a client asked")
	s.stop()
	return s.workspaces.ForgetScripts()
}
