package vsockmcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const droppedMessage = "The connection to Porthole's harness ended during this call, so the call may or may not have taken effect. The next call reconnects."

// Server is the other side of a bridge. It accepts calls without a new initialize.
type Server interface {
	// Dial opens a stream. used tells whether the client has called a tool on an earlier one.
	Dial(ctx context.Context, used bool) (io.ReadWriteCloser, error)
	// CheckAwake fails if the server is there but answers nothing.
	CheckAwake(ctx context.Context) error
}

// Bridge carries MCP between a client's in and out and a stream that may drop.
// A call in flight at a drop gets an error and is never sent twice, and the
// client's next call dials again. The server gets a batch as single messages.
//
// It fails if the first dial does. Otherwise it returns once in has ended and
// the calls in flight have been answered.
func Bridge(ctx context.Context, in io.Reader, out io.Writer, server Server) error {
	b := &bridge{server: server, client: replies{out: out, batches: map[jsonrpc.ID]*batch{}}}
	if err := b.connect(ctx); err != nil {
		return err
	}
	for requests := NewRequests(in); ; {
		line, err := requests.nextLine()
		if err == nil {
			err = b.receive(ctx, line)
		}
		if bad, ok := errors.AsType[*BadLine](err); ok {
			b.client.send(bad.Reply())
		} else if err != nil {
			b.stream.drain()
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	}
}

type bridge struct {
	server Server
	client replies
	stream *stream // the latest, which may have dropped
	used   bool
}

func (b *bridge) connect(ctx context.Context) error {
	conn, err := b.server.Dial(ctx, b.used)
	if err != nil {
		return err
	}
	b.stream = newStream(conn, func() error { return b.server.CheckAwake(ctx) })
	go b.copyReplies(b.stream)
	return nil
}

func (b *bridge) receive(ctx context.Context, line []byte) error {
	var members []json.RawMessage
	if line[0] == '[' && json.Unmarshal(line, &members) == nil && len(members) > 0 {
		b.receiveBatch(ctx, members)
		return nil
	}
	message, err := decode(line)
	if err == nil {
		b.forward(ctx, message, append(line, '\n'))
	}
	return err
}

// receiveBatch is for MCP 2025-03-26, the one revision whose servers must take batches.
func (b *bridge) receiveBatch(ctx context.Context, members []json.RawMessage) {
	var (
		calls    []jsonrpc.ID
		refusals [][]byte
	)
	messages := make([]jsonrpc.Message, len(members))
	for i, member := range members {
		var err error
		messages[i], err = decode(member)
		if bad, ok := errors.AsType[*BadLine](err); ok {
			refusals = append(refusals, bad.Reply())
		} else if call, ok := messages[i].(*jsonrpc.Request); ok && call.IsCall() {
			calls = append(calls, call.ID)
		}
	}
	b.client.gather(calls, refusals)
	for i, message := range messages {
		if message != nil {
			b.forward(ctx, message, append(members[i], '\n'))
		}
	}
}

func (b *bridge) forward(ctx context.Context, message jsonrpc.Message, line []byte) {
	request, _ := message.(*jsonrpc.Request)
	if request == nil || !request.IsCall() {
		if cancelled, ok := Cancellation(message); ok { // it gets no reply
			b.stream.settle(cancelled)
			b.client.answer(cancelled, nil)
		}
		_, _ = b.stream.conn.Write(line) // it means nothing to any later stream
		return
	}
	if !b.stream.send(request, line) {
		b.redial(ctx, request, line)
	}
	b.used = b.used || request.Method == "tools/call"
}

func (b *bridge) redial(ctx context.Context, request *jsonrpc.Request, line []byte) {
	if request.Method == "ping" { // a keepalive must not undo `porthole stop`
		b.reply(&jsonrpc.Response{ID: request.ID, Result: json.RawMessage("{}")})
		return
	}
	if err := b.connect(ctx); err != nil {
		b.fail(request.ID, request.Method, "Porthole's harness cannot be reached: "+err.Error())
	} else if !b.stream.send(request, line) {
		b.fail(request.ID, request.Method, droppedMessage)
	}
}

// copyReplies copies whole lines only, so that a drop never leaves the client half a message.
func (b *bridge) copyReplies(s *stream) {
	defer close(s.ended)
	for lines := bufio.NewReaderSize(s.conn, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			break
		}
		var answered jsonrpc.ID
		if e := readEnvelope(line); e.isReply {
			answered = parseID(e.id)
			s.settle(answered)
		}
		b.client.answer(answered, line)
	}
	unanswered, frozen := s.drop()
	reason := droppedMessage
	if frozen != nil {
		reason = "This call may or may not have taken effect: " + frozen.Error()
	}
	for id, method := range unanswered {
		b.fail(id, method, reason)
	}
}

// fail answers a tool call with a result, since clients show that to the model.
func (b *bridge) fail(id jsonrpc.ID, method, reason string) {
	if method != "tools/call" {
		b.reply(&jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: reason}})
		return
	}
	// MCP requires resultType from 2026-07-28 on, and allows it before.
	result, _ := json.Marshal(map[string]any{"content": []mcp.Content{&mcp.TextContent{Text: reason}}, "isError": true, "resultType": "complete"})
	b.reply(&jsonrpc.Response{ID: id, Result: result})
}

func (b *bridge) reply(response *jsonrpc.Response) {
	if line, err := jsonrpc.EncodeMessage(response); err == nil {
		b.client.answer(response.ID, append(line, '\n'))
	}
}
