package api

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
)

// Routes that reach a workspace's tools.
const (
	PathMCP  = "/v1/mcp"
	PathCall = "/v1/call"
)

// MCPRequest opens an MCP session.
type MCPRequest struct {
	// Folder is the workspace. When it is empty, the client's first root is.
	Folder string `json:"folder,omitempty"`
	// Restarted tells that this client's last harness ended, and its browser with it.
	Restarted bool `json:"restarted,omitempty"`
}

// CallRequest is one tool call in the session that a workspace's scripts share.
type CallRequest struct {
	// Folder is the workspace. When it is empty, the file tools are refused.
	Folder    string          `json:"folder,omitempty"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// CallResult is MCP's result of a tool call.
type CallResult struct {
	Content []Content `json:"content"`
	IsError bool      `json:"isError"`
}

// Content is a block of text or an image.
type Content struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	MIMEType string `json:"mimeType,omitempty"`
	Data     []byte `json:"data,omitempty"`
}

// MCP opens a stream of newline-delimited MCP messages.
func (c *Client) MCP(ctx context.Context, request MCPRequest) (net.Conn, error) {
	return c.Stream(ctx, PathMCP, request)
}

// Call calls one tool. A tool's own failure is in the result.
func (c *Client) Call(ctx context.Context, request CallRequest) (CallResult, error) {
	var result CallResult
	err := c.Do(ctx, http.MethodPost, PathCall, request, &result)
	return result, err
}
