package workspace

import (
	"context"
	"io"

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
