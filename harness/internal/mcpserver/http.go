package mcpserver

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/vsockmcp"
)

// sessionTimeout ends the session of a client that left without saying so.
const sessionTimeout = 2 * time.Hour

// Connect opens a session, and returns what closes it.
type Connect func() (session Session, end func(), err error)

// HTTPHandler serves MCP's streamable HTTP to the clients of one workspace. It
// checks neither who they are nor where they come from.
//
// Each MCP session gets a session from connect. The protocol has none from
// version 2026-07-28 on, so clients of those versions all use shared.
func (s *Server) HTTPHandler(connect Connect, shared Session) http.Handler {
	handler := func(stateless bool, c client) http.Handler {
		sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, &mcp.StreamableHTTPOptions{
			Stateless:                    stateless,
			SessionTimeout:               sessionTimeout,
			MaxRequestBodyBytes:          vsockmcp.MaxMessage,
			PropagateRequestCancellation: true,
			DisableLocalhostProtection:   true, // it would refuse the names of a reverse proxy
		})
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sdk.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), clientKey{}, c)))
		})
	}
	stateful := handler(false, (&httpSessions{connect: connect, open: map[*mcp.ServerSession]Session{}}).find)
	stateless := handler(true, only(shared))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") >= statelessVersion {
			stateless.ServeHTTP(w, r)
		} else {
			stateful.ServeHTTP(w, r)
		}
	})
}

type httpSessions struct {
	connect Connect

	mu   sync.Mutex
	open map[*mcp.ServerSession]Session
}

func (h *httpSessions) find(_ context.Context, request *mcp.CallToolRequest) (Session, *mcp.CallToolResult) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if session, ok := h.open[request.Session]; ok {
		return session, nil
	}
	session, end, err := h.connect()
	if err != nil {
		return nil, failure(err)
	}
	h.open[request.Session] = session
	go func() {
		_ = request.Session.Wait()
		h.mu.Lock()
		delete(h.open, request.Session)
		h.mu.Unlock()
		end()
	}()
	return session, nil
}
