package control

import (
	"context"
	"io"
	"net/http"

	"porthole/harness/api"
	"porthole/images/guest"
)

func (s *Server) run(w http.ResponseWriter, r *http.Request) error {
	request, err := readJSON[guest.Program](r)
	if err != nil {
		return err
	}
	workspace, err := s.workspace(r)
	if err != nil {
		return err
	}
	program, err := workspace.Run(r.Context(), request)
	if err != nil {
		return err
	}
	client, err := api.AcceptStream(w)
	if err != nil {
		_ = program.Close()
		return err
	}
	// In this order, the machine has ended by the time its last run returns.
	defer client.Close()
	defer program.Close()
	defer context.AfterFunc(r.Context(), func() { _ = client.Close() })()
	go func() {
		_, _ = io.Copy(program, client)
		_ = program.Close()
	}()
	_, _ = io.Copy(client, program)
	return nil
}
