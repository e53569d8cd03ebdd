package workspace

import (
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/internal/trace"
)

// traceDelay is the most that a recording adds to a call, to find the lines of console messages.
const traceDelay = 250 * time.Millisecond

// tracedCall runs a tool, and adds the call to the workspace's recording if there is one.
func (a *Agent) tracedCall(ctx context.Context, tool string, arguments json.RawMessage) *mcp.CallToolResult {
	w, began := a.workspace, time.Now()
	recording := trace.Of(w.manager.Home, w.ID)
	if !recording.HasRoom() {
		return a.session.Call(ctx, tool, arguments)
	}
	if recording.IsNew() {
		w.traced.Skip(w.Current())
	}
	result := a.session.Call(ctx, tool, arguments)
	call := trace.NewCall(began, tool, arguments, result)
	ctx, cancel := context.WithTimeout(ctx, traceDelay)
	defer cancel()
	call.Console, call.Failures = w.traced.Read(ctx, w.Current())
	if err := recording.Add(call); err != nil {
		w.log.Warn("a call was not recorded", "error", err)
	}
	return result
}
