// Package tools holds the signatures of internal/tools until that lands, and is then deleted.
package tools

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/internal/pending/browser"
)

type Workspace interface {
	Browser(context.Context) (*browser.Browser, func(), error)
}
type Session struct{ ws Workspace }

func List() []*mcp.Tool {
	return []*mcp.Tool{{Name: "browser_list_tabs", InputSchema: map[string]any{"type": "object"}}}
}
func Instructions(string) string       { return "" }
func NewSession(ws Workspace) *Session { return &Session{ws} }
func (*Session) Close()                {}
func (*Session) Notify(string)         {}
func (s *Session) Call(ctx context.Context, _ string, _ json.RawMessage) *mcp.CallToolResult {
	text := "The tools have not landed."
	if _, release, err := s.ws.Browser(ctx); err != nil {
		text = err.Error()
	} else {
		release()
	}
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
