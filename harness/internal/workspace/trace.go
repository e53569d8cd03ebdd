package workspace

import (
	"context"
	"encoding/json"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/internal/trace"
)

// trace adds a call to the workspace's recording, if there is one.
func (a *Agent) trace(_ context.Context, began time.Time, tool string, arguments json.RawMessage, result *mcp.CallToolResult) {
	w := a.workspace
	recording := trace.Of(w.manager.Home, w.ID)
	if !recording.HasRoom() {
		return
	}
	call := trace.NewCall(began, tool, arguments, result)
	if err := recording.Add(call); err != nil {
		w.log.Warn("a call was not recorded", "error", err)
	}
}
