// Package control serves the control API that package api describes.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"porthole/harness/api"
	"porthole/harness/internal/workspace"
	"porthole/vsockmcp"
)

// Server is the control API of one harness.
type Server struct {
	harness    api.Harness
	workspaces *workspace.Manager
	log        *slog.Logger
	clients    *clients
	stop       context.CancelFunc
}

// New returns the server of a harness.
func New(harness api.Harness, workspaces *workspace.Manager) *Server {
	return &Server{harness: harness, workspaces: workspaces, log: workspaces.Log, clients: newClients()}
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET "+api.PathHarness, handler(s.describe))
	mux.Handle("GET "+api.PathStatus, handler(s.status))
	mux.Handle("POST "+api.PathStop, handler(s.shutDown))
	mux.Handle("POST "+api.PathMCP, handler(s.mcp))
	mux.Handle("POST "+api.PathRun, handler(s.run))
	mux.Handle("POST "+api.PathCall, handler(s.call))
	mux.Handle("POST "+api.PathSettings, handler(s.reloadSettings))
	mux.Handle("DELETE "+api.PathProfile, handler(s.forget))
	s.addRelayRoutes(mux)
	s.addPaneRoutes(mux)
	return mux
}

// Serve answers on listener until ctx ends, a client asks it to stop or, for a
// harness started on demand, nobody uses it. Each request's context ends with it.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	ctx, s.stop = context.WithCancel(ctx)
	defer s.stop()
	server := &http.Server{
		Handler:           s.clients.count(s.routes()),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelError),
	}
	if s.harness.OnDemand {
		go s.stopWhenUnused(ctx)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // long enough for the reply to a stop
	return server.Close()
}

// A handler's error becomes the reply, with status 400 unless it is an *api.Error.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h(w, r)
	if err == nil {
		return
	}
	failure, ok := errors.AsType[*api.Error](err)
	if !ok {
		failure = &api.Error{Status: http.StatusBadRequest, Message: err.Error()}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(failure.Status)
	_ = json.NewEncoder(w).Encode(failure)
}

func readJSON[T any](r *http.Request) (value T, err error) {
	// Reading to the end leaves nothing of the body in a stream that follows it.
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, vsockmcp.MaxMessage))
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	if err != nil {
		return value, fmt.Errorf("the request is not JSON of at most %d MiB: %w", vsockmcp.MaxMessage>>20, err)
	}
	return value, nil
}

func writeJSON(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(value)
}

// workspace returns the workspace that api.Route named.
func (s *Server) workspace(r *http.Request) (*workspace.Workspace, error) {
	return s.workspaces.Find(r.URL.Query().Get("workspace"))
}
