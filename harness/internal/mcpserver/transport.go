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
	load     load
	greeted  bool
	held     jsonrpc.Message // follows the stand-in initialize

	writeMu sync.Mutex
}

func newTransport(stream io.ReadWriteCloser) *transport {
	return &transport{stream: stream, requests: vsockmcp.NewRequests(stream), load: load{calls: map[jsonrpc.ID]*pending{}}}
}

func (t *transport) Connect(context.Context) (mcp.Connection, error) { return t, nil }
func (t *transport) SessionID() string                               { return "" }
func (t *transport) Close() error                                    { return t.stream.Close() }

func (t *transport) Read(context.Context) (jsonrpc.Message, error) {
	if held := t.held; held != nil {
		t.held = nil
		return held, nil
	}
	message, err := t.next()
	if request, ok := message.(*jsonrpc.Request); ok && t.skipsGreeting(request) {
		t.held = request
		id, err := jsonrpc.MakeID(resumeID)
		return &jsonrpc.Request{ID: id, Method: "initialize", Params: json.RawMessage(resumeParams)}, err
	}
	return message, err
}

// next answers what it refuses, and returns the first message that it does not.
func (t *transport) next() (jsonrpc.Message, error) {
	for {
		message, err := t.requests.Next()
		if bad, ok := errors.AsType[*vsockmcp.BadLine](err); ok {
			if err := t.writeLine(bad.Reply(), func() {}); err != nil {
				return nil, err
			}
			continue
		}
		if id, ok := vsockmcp.Cancellation(message); ok {
			t.load.cancel(id)
		}
		call, ok := message.(*jsonrpc.Request)
		if !ok || !call.IsCall() {
			return message, err
		}
		if refusal := t.load.take(call); refusal != nil {
			if err := t.write(refusal, func() {}); err != nil {
				return nil, err
			}
			continue
		}
		if call.Method == "tools/call" {
			t.arrivals.add(call.ID)
		}
		return call, nil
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
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return t.write(message, func() {})
	}
	if response.ID.Raw() == resumeID {
		return nil
	}
	t.arrivals.remove(response.ID)
	if t.load.isCancelled(response.ID) { // the SDK answers such a call, which MCP forbids
		t.load.release(response.ID)
		return nil
	}
	return t.write(response, func() { t.load.release(response.ID) })
}

func (t *transport) write(message jsonrpc.Message, onTurn func()) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return t.writeLine(append(line, '\n'), onTurn)
}

// writeLine calls onTurn just before the line goes out. A reply thus counts as
// load while a client that does not read holds it up, but not once it has been seen.
func (t *transport) writeLine(line []byte, onTurn func()) error {
	t.writeMu.Lock()
	defer t.writeMu.Unlock()
	onTurn()
	_, err := t.stream.Write(line)
	return err
}
