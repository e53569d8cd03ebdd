//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/e2e/internal/rig"
)

type args = rig.Args

// client talks to an MCP server, and counts the text that it is sent.
type client struct {
	session   *mcp.ClientSession
	textBytes int
}

func connect(server *exec.Cmd) *client {
	session := got(mcp.NewClient(&mcp.Implementation{Name: "porthole-bench", Version: "1"}, nil).Connect(
		context.Background(), &mcp.CommandTransport{Command: server}, &mcp.ClientSessionOptions{ProtocolVersion: rig.ProtocolVersion}))
	return &client{session: session}
}

func (c *client) call(tool string, given args) string {
	if given == nil {
		given = args{} // the peers refuse null
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	reply := rig.NewReply(got(c.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: given})))
	if reply.Failed {
		panic(fmt.Sprintf("%s %v failed: %s", tool, given, reply.Text))
	}
	c.textBytes += len(reply.Text)
	return reply.Text
}

func (c *client) toolListBytes() int {
	var tools []*mcp.Tool
	for tool, err := range c.session.Tools(context.Background(), nil) {
		tools = append(tools, got(tool, err))
	}
	return len(got(json.Marshal(tools)))
}
