// Package httpmcp serves the tools over HTTP, to agents in containers and on
// other hosts. Each token has a workspace of its own, with no files and no
// localhost.
package httpmcp

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"porthole/harness/internal/farend"
	"porthole/harness/internal/workspace"
)

type server struct {
	hosts       []string
	certificate *x509.Certificate
	tokens      Tokens
	workspaces  *workspace.Manager

	mu       sync.Mutex
	handlers map[string]http.Handler // by token name, so that a session ID is of no use with another token
}

// Start listens and serves until the result is closed.
func Start(options Options, workspaces *workspace.Manager) (io.Closer, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	s := &server{hosts: options.Hosts, tokens: NewTokens(workspaces.Home), workspaces: workspaces, handlers: map[string]http.Handler{}}
	listener, scheme, err := s.listen(options)
	if err != nil {
		return nil, err
	}
	log := workspaces.Log
	server := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	go func() { _ = server.Serve(listener) }()
	log.Info("serving HTTP", "url", fmt.Sprintf("%s://%s/mcp", scheme, listener.Addr()))
	if names, _ := s.tokens.Names(); len(names) == 0 {
		log.Warn("no client can connect yet: run `porthole token create NAME`")
	}
	return server, nil
}

func (s *server) listen(options Options) (listener net.Listener, scheme string, err error) {
	if options.CertFile == "" {
		listener, err = net.Listen("tcp", options.Address)
		return listener, "http", err
	}
	pair, err := tls.LoadX509KeyPair(options.CertFile, options.KeyFile)
	if err != nil {
		return nil, "", fmt.Errorf("--tls-cert and --tls-key must be a PEM certificate and its key: %w", err)
	}
	s.certificate = pair.Leaf
	listener, err = tls.Listen("tcp", options.Address, &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12})
	return listener, "https", err
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	// It tells nothing, and a probe comes with no token and under any name.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /metrics", s.guard(func(w http.ResponseWriter, _ *http.Request, _ string) { writeMetrics(w, s.workspaces) }))
	mux.Handle("/mcp", s.guard(s.mcp))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "MCP is at /mcp.", http.StatusNotFound) })
	return mux
}

func (s *server) mcp(w http.ResponseWriter, r *http.Request, token string) {
	handler, err := s.handler(token)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	s.workspaces.Warm()
	handler.ServeHTTP(w, r)
}

func (s *server) handler(token string) (http.Handler, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if handler, ok := s.handlers[token]; ok {
		return handler, nil
	}
	w, err := s.workspaces.OpenRemote(workspace.TokenPrefix+token, farend.Refusing{Reason: fmt.Errorf(
		"Over HTTP, Porthole has no way to your files or your localhost. Open a dev server by an address that Porthole's host can reach; "+
			"a person allows a private one with: porthole settings -w http:%s set allow ADDRESS", token)})
	if err != nil {
		return nil, err
	}
	s.handlers[token] = w.HTTPHandler()
	return s.handlers[token], nil
}
