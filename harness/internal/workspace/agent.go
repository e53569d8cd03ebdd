package workspace

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/internal/browser"
	"porthole/harness/internal/farend"
	"porthole/harness/internal/mcpserver"
	"porthole/harness/internal/relay"
	"porthole/harness/internal/tools"
)

// Agent is one client's session with a workspace's tools.
type Agent struct {
	workspace *Workspace
	farEnd    farend.FarEnd // nil is the workspace's own
	connected bool          // false for the session that scripts share
	session   *tools.Session
	relay     *relay.Agent

	used atomic.Bool            // it has had a browser, so it has something to lose
	loss atomic.Pointer[string] // told when it next gets a browser
}

// Connect opens a session, which the caller closes. Its files and its localhost
// are those of farEnd, or the workspace's own if that is nil.
func (w *Workspace) Connect(farEnd farend.FarEnd) *Agent {
	w.manager.Warm()
	w.keeper.Attend(1, 0)
	defer w.manager.changed()
	return w.addAgent(&Agent{workspace: w, farEnd: farEnd, connected: true})
}

func (w *Workspace) addAgent(a *Agent) *Agent {
	a.session = tools.NewSession(toolsView{a})
	a.relay = a.joinRelay()
	if warning := w.profileWarning(); warning != "" {
		a.session.Notify(warning)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.agents[a] = struct{}{}
	return a
}

func (w *Workspace) listAgents() []*Agent {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.agents))
}

// notify opens every agent's next reply with a line.
func (w *Workspace) notify(line string) {
	for _, agent := range w.listAgents() {
		agent.session.Notify(line)
	}
}

// Close ends the session.
func (a *Agent) Close() {
	w := a.workspace
	a.session.Close()
	a.relay.Leave()
	w.mu.Lock()
	delete(w.agents, a)
	w.mu.Unlock()
	w.keeper.Attend(-1, 0)
	w.manager.changed()
}

// Call runs one tool. Every call of every interface passes through here.
func (a *Agent) Call(ctx context.Context, tool string, arguments json.RawMessage) *mcp.CallToolResult {
	if result := a.relayCall(ctx, tool, arguments); result != nil {
		return result
	}
	began := time.Now()
	ended := a.workspace.Stage.Began(tool, arguments)
	result := a.tracedCall(ctx, tool, arguments)
	ended(result.IsError)
	a.workspace.manager.calls().record(tool, result.IsError, time.Since(began))
	return result
}

func (a *Agent) lose(line string) {
	if a.used.Swap(false) {
		a.loss.Store(&line)
	}
}

// toolsView is the workspace as one agent's tools see it.
type toolsView struct{ *Agent }

func (v toolsView) Browser(ctx context.Context) (*browser.Browser, func(), error) {
	mcpserver.Queued(ctx) // the session has put the call in its own queue by now
	b, release, err := v.workspace.Browser(ctx)
	if err != nil {
		return nil, nil, err
	}
	v.used.Store(true)
	if loss := v.loss.Swap(nil); loss != nil {
		v.session.Notify(*loss)
	}
	return b, release, nil
}

func (v toolsView) Forward(ctx context.Context, port int) error {
	return v.workspace.forward(ctx, port, v.Agent)
}

func (v toolsView) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	return v.files().Open(ctx, path)
}

func (v toolsView) Create(ctx context.Context, path string, overwrite bool, content io.Reader) error {
	return v.files().Create(ctx, path, overwrite, content)
}

func (v toolsView) AskHuman(ctx context.Context, message string) error {
	mcpserver.Queued(ctx)
	return v.workspace.Stage.Ask(ctx, message)
}

func (v toolsView) files() farend.Files {
	if v.farEnd != nil {
		return v.farEnd
	}
	own, _ := v.workspace.farEnds()
	return own
}
