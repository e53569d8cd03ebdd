// Package server serves the pane's page on loopback, and passes its requests on to the harness.
package server

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io/fs"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"time"

	"porthole/harness/api"
)

// contentPolicy lets the page load nothing from elsewhere. xterm.js writes style elements.
const contentPolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Config is what a Server needs.
type Config struct {
	Page fs.FS
	// Harness reaches api.BaseURL.
	Harness *http.Client
	// StartHarness starts one unless one is running.
	StartHarness func(context.Context) error
	// Folder is the workspace that is shown first.
	Folder string
}

// Server answers only requests whose path begins with its token. A cookie would
// not do: browsers send those to every port of localhost, dev servers included.
type Server struct {
	config   Config
	listener net.Listener
	token    string
}

// Listen takes a free port of loopback.
func Listen(config Config) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &Server{config: config, listener: listener, token: rand.Text()}, nil
}

// URL is the page's address. Whoever has it has the terminal.
func (s *Server) URL() string { return s.origin() + "/" + s.token + "/" }

func (s *Server) origin() string { return "http://" + s.listener.Addr().String() }

// Serve runs until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServerFS(s.config.Page))
	routes.Handle("/pane/{route}", &httputil.ReverseProxy{
		Rewrite:   s.toHarness,
		Transport: s.config.Harness.Transport,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	})
	routes.HandleFunc("POST /start", func(w http.ResponseWriter, r *http.Request) {
		if err := s.config.StartHarness(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	})
	server := &http.Server{Handler: s.guard(http.StripPrefix("/"+s.token, routes)), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	go s.stayAttached(ctx)
	if err := server.Serve(s.listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if refusal := s.refusal(r); refusal != "" {
			http.Error(w, refusal+" Open the address that `porthole pane --print-url` prints.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) refusal(r *http.Request) string {
	token, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	origin := r.Header.Get("Origin")
	switch {
	case !isLoopbackName(r.Host):
		return "The Host is not the pane's."
	case origin != "" && origin != "http://"+r.Host:
		return "The Origin is not the pane's."
	case !slash || subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
		return "The token is missing or wrong."
	}
	return ""
}

// Any port passes, since a tunnel such as `ssh -L` may change it.
func isLoopbackName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "127.0.0.1" || name == "localhost"
}

func (s *Server) toHarness(r *httputil.ProxyRequest) {
	query := r.In.URL.Query()
	query.Set("folder", s.config.Folder)
	r.Out.URL, _ = url.Parse(api.BaseURL + api.PanePrefix + url.PathEscape(r.In.PathValue("route")) + "?" + query.Encode())
	r.Out.Host = ""
	r.Out.Header.Del("Origin") // The guard has judged it.
}

// stayAttached tells each harness, this one and any that follows it, which port never to forward.
func (s *Server) stayAttached(ctx context.Context) {
	route := api.PaneShellPath + "?port=" + strconv.Itoa(s.listener.Addr().(*net.TCPAddr).Port)
	for ctx.Err() == nil {
		_ = s.request(ctx, http.MethodGet, route, "", nil, nil) // It lasts as long as the harness.
		select {
		case <-ctx.Done():
		case <-time.After(250 * time.Millisecond):
		}
	}
}
