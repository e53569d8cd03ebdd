package control

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"
)

// linger keeps an unused harness for a client that is between two requests, or
// for an MCP client that restarts its servers.
const linger = 5 * time.Second

// clients counts the requests being served. An MCP session or a pane is one long request.
type clients struct {
	present atomic.Int32
	changed signal
}

func newClients() *clients { return &clients{changed: make(signal, 1)} }

func (c *clients) count(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.present.Add(1)
		defer c.changed.raise()
		defer c.present.Add(-1)
		next.ServeHTTP(w, r)
	})
}

// unused reports whether the harness has no browser, no terminal in use, and no requests but those that ask.
func (s *Server) unused(asking int32) bool {
	return s.clients.present.Load() == asking && s.workspaces.Browsers() == 0 && !s.workspaces.HasTerminals()
}

func (s *Server) stopWhenUnused(ctx context.Context) {
	defer s.workspaces.Watch(s.clients.changed.raise)()
	quiet := time.NewTimer(linger)
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.clients.changed:
			quiet.Reset(linger)
		case <-quiet.C:
			if s.unused(0) {
				s.log.Info("stopping: no client and no browser")
				s.stop()
			}
		}
	}
}
