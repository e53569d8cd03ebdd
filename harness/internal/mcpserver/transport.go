package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/vsockmcp"
)

// A client that reconnects does not initialize again, so the transport does it
// in the client's name. It offers roots because asking for them does no harm.
const (
	resumeID     = "porthole-resume"
	resumeParams = `{"protocolVersion":"2025-06-18","capabilities":{"roots":{}},"clientInfo":{"name":"reconnected","version":"0"}}`
)

// transport is MCP on a stream of lines. It answers a bad line and reads on,
// where the SDK's own would end the connection.
type transport struct {
	stream   io.ReadWriteCloser
	requests *vsockmcp.Requests
	arrivals arrivals
	greeted  bool
	held     jsonrpc.Message // follows the stand-in initialize

	writeMu sync.Mutex
}

func newTransport(stream io.ReadWriteCloser) *transport {
	return &transport{stream: stream, requests: vsockmcp.NewRequests(stream)}
}

func (t *transport) Connect(context.Context) (mcp.Connection, error) { return t, nil }
func (t *transport) SessionID() string                               { return "" }
func (t *transport) Close() error                                    { return t.stream.Close() }

func (t *transport) Read(context.Context) (jsonrpc.Message, error) {
	if held := t.held; held != nil {
		t.held = nil
		return held, nil
	}
	for {
		message, _, err := t.requests.Next()
		if bad, ok := errors.AsType[*vsockmcp.BadLine](err); ok {
			if err := t.writeLine(bad.Reply()); err != nil {
				return nil, err
			}
			continue
		}
		request, ok := message.(*jsonrpc.Request)
		if ok && request.IsCall() && request.Method == "tools/call" {
			t.arrivals.add(request.ID)
		}
		if ok && t.skipsGreeting(request) {
			t.held = request
			id, err := jsonrpc.MakeID(resumeID)
			return &jsonrpc.Request{ID: id, Method: "initialize", Params: json.RawMessage(resumeParams)}, err
		}
		return message, err
	}
}

// skipsGreeting reports whether this is the stream's first real call, and needs
// an initialize that has not come. A call that names its version needs none.
func (t *transport) skipsGreeting(request *jsonrpc.Request) bool {
	if t.greeted || !request.IsCall() || request.Method == "ping" || request.Method == "server/discover" ||
		bytes.Contains(request.Params, []byte(`"`+mcp.MetaKeyProtocolVersion+`"`)) {
		return false
	}
	t.greeted = true
	return request.Method != "initialize"
}

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		if response.ID.Raw() == resumeID {
			return nil
		}
		t.arrivals.remove(response.ID)
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return t.writeLine(append(line, '\n'))
}

func (t *transport) writeLine(line []byte) error {
	t.writeMu.Lock()
	defer t.writeMu.Unlock()
	_, err := t.stream.Write(line)
	return err
}
