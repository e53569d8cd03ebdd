package workspace

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"porthole/harness/api"
	"porthole/harness/internal/farend"
	"porthole/harness/internal/mcpserver"
)

// ServeMCP serves one agent on a stream of lines, until the stream or ctx ends.
// The agent may be one that reconnects, and does not initialize again. farEnd
// is as for [Workspace.Connect].
func (w *Workspace) ServeMCP(ctx context.Context, stream io.ReadWriteCloser, farEnd farend.FarEnd) error {
	agent := w.Connect(farEnd)
	defer agent.Close()
	return w.manager.mcp().Serve(ctx, stream, agent)
}

// ServeMCP serves an agent on this host. Without a folder, its workspace is its
// first root.
func (m *Manager) ServeMCP(ctx context.Context, stream io.ReadWriteCloser, request api.MCPRequest) error {
	m.Warm()
	var agent *Agent
	defer func() {
		if agent != nil {
			agent.Close()
		}
	}()
	connect := func(folder string) (mcpserver.Session, error) {
		w, err := m.Open(folder)
		if err != nil {
			return nil, err
		}
		agent = w.Connect(nil)
		if request.Restarted {
			agent.loss.Store(new(lostToRestart))
		}
		return agent, nil
	}
	if request.Folder == "" {
		return m.mcp().ServeAtRoot(ctx, stream, connect)
	}
	if _, err := connect(request.Folder); err != nil {
		_ = stream.Close()
		return err
	}
	return m.mcp().Serve(ctx, stream, agent)
}

// maxHTTPAgents bounds the sessions that clients abandon, which only time out.
const maxHTTPAgents = 256

// HTTPHandler serves the workspace's tools over streamable HTTP, to anyone who reaches it.
func (w *Workspace) HTTPHandler() http.Handler {
	return w.manager.mcp().HTTPHandler(func() (mcpserver.Session, func(), error) {
		if len(w.listAgents()) > maxHTTPAgents {
			return nil, nil, fmt.Errorf("This workspace has %d open MCP sessions already. End some with DELETE.", maxHTTPAgents)
		}
		agent := w.Connect(nil)
		return agent, agent.Close, nil
	}, w.Script())
}
