package control

import (
	"net/http"

	"porthole/harness/api"
)

func (s *Server) mcp(w http.ResponseWriter, r *http.Request) error {
	request, err := readJSON[api.MCPRequest](r)
	if err != nil {
		return err
	}
	if request.Folder != "" { // while there is still a way to say why not
		if _, err := s.workspaces.Open(request.Folder); err != nil {
			return err
		}
	}
	stream, err := api.AcceptStream(w)
	if err != nil {
		return err
	}
	s.log.Info("agent connected", "folder", request.Folder)
	err = s.workspaces.ServeMCP(r.Context(), stream, request)
	s.log.Info("agent left", "folder", request.Folder, "error", err)
	return nil
}

func (s *Server) call(w http.ResponseWriter, r *http.Request) error {
	request, err := readJSON[api.CallRequest](r)
	if err != nil {
		return err
	}
	workspace, err := s.workspaces.Open(request.Folder)
	if err != nil {
		return err
	}
	return writeJSON(w, workspace.Script().Call(r.Context(), request.Tool, request.Arguments))
}
