package workspace

import (
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// CallCount sums up the calls of one tool since the harness started.
type CallCount struct {
	Succeeded, Failed int
	Took              time.Duration
}

func newCallCounts(tools []*mcp.Tool) *callCounts {
	c := &callCounts{byTool: map[string]CallCount{}}
	for _, tool := range tools {
		c.byTool[tool.Name] = CallCount{}
	}
	return c
}

type callCounts struct {
	mu     sync.Mutex
	byTool map[string]CallCount
}

func (c *callCounts) record(tool string, failed bool, took time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	count, known := c.byTool[tool]
	if !known { // an invented name must not grow the table
		return
	}
	if failed {
		count.Failed++
	} else {
		count.Succeeded++
	}
	count.Took += took
	c.byTool[tool] = count
}

// Calls returns the counts by tool.
func (m *Manager) Calls() map[string]CallCount {
	m.calls().mu.Lock()
	defer m.calls().mu.Unlock()
	return maps.Clone(m.calls().byTool)
}
