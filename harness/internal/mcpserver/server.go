// Package mcpserver serves a list of tools over MCP, to many clients at once.
package mcpserver

import (
	"context"
	"encoding/json"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// statelessVersion is the first version of the protocol that has no initialize,
// no sessions and no requests from the server.
const statelessVersion = "2026-07-28"

// Session runs one client's tool calls. On a stream, a call holds up the next
// until it returns or calls [Queued].
type Session interface {
	Call(ctx context.Context, tool string, arguments json.RawMessage) *mcp.CallToolResult
}

// Server answers initialize and tools/list by itself, and hands each tool call
// to its client's session.
type Server struct {
	mcp *mcp.Server
}

// A client finds the session for a call, or else the result to answer with.
type client func(context.Context, *mcp.CallToolRequest) (Session, *mcp.CallToolResult)

type (
	clientKey   struct{}
	arrivalsKey struct{}
)

func only(session Session) client {
	return func(context.Context, *mcp.CallToolRequest) (Session, *mcp.CallToolResult) { return session, nil }
}

func failure(err error) *mcp.CallToolResult {
	result := new(mcp.CallToolResult)
	result.SetError(err)
	return result
}

// New returns a server of these tools.
func New(version, instructions string, tools []*mcp.Tool) *Server {
	server := mcp.NewServer(Implementation(version), &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}, // the list never changes
	})
	for _, tool := range tools {
		server.AddTool(tool, callTool)
	}
	return &Server{mcp: server}
}

func callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if order, ok := ctx.Value(arrivalsKey{}).(*arrivals); ok { // requests over HTTP have no order
		var err error
		if ctx, err = order.await(ctx, request.ID); err != nil {
			return nil, err
		}
	}
	session, instead := ctx.Value(clientKey{}).(client)(ctx, request)
	if session == nil {
		return instead, nil
	}
	return session.Call(ctx, request.Params.Name, request.Params.Arguments), nil
}

// Serve serves one client on a stream of lines, until either ends. It closes
// the stream, and returns once no call is running.
func (s *Server) Serve(ctx context.Context, stream io.ReadWriteCloser, session Session) error {
	return s.serve(ctx, stream, only(session))
}

func (s *Server) serve(ctx context.Context, stream io.ReadWriteCloser, c client) error {
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	transport := newTransport(stream)
	ctx = context.WithValue(context.WithValue(ctx, clientKey{}, c), arrivalsKey{}, &transport.arrivals)
	session, err := s.mcp.Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	return session.Wait()
}

// Implementation is how the server names itself.
func Implementation(version string) *mcp.Implementation {
	return &mcp.Implementation{Name: "porthole", Title: "Porthole", Version: version}
}
