package control

import (
	"net/http"

	"porthole/harness/api"
)

func (s *Server) forget(w http.ResponseWriter, r *http.Request) error {
	workspace, err := s.workspace(r)
	if err != nil {
		return err
	}
	existed, err := workspace.Forget(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, api.Forgotten{Existed: existed})
}
