package vsockmcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const droppedMessage = "The connection to Porthole's harness ended during this call, so the call may or may not have taken effect. The next call reconnects."

// Dial opens a stream to a server that accepts calls without a new initialize.
// used tells whether the client has called a tool on an earlier stream.
type Dial func(ctx context.Context, used bool) (io.ReadWriteCloser, error)

// Bridge carries MCP between a client's in and out and a stream that may drop.
// A call in flight at a drop gets an error and is never sent twice, and the
// client's next call dials again.
//
// It fails if the first dial does. Otherwise it returns once in has ended and
// the calls in flight have been answered.
func Bridge(ctx context.Context, in io.Reader, out io.Writer, dial Dial) error {
	b := &bridge{out: out, dial: dial}
	if err := b.connect(ctx); err != nil {
		return err
	}
	requests := NewRequests(in)
	for {
		message, line, err := requests.Next()
		if bad, ok := errors.AsType[*BadLine](err); ok {
			b.write(bad.Reply())
			continue
		}
		if err != nil {
			b.stream.drain()
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		b.forward(ctx, message, line)
	}
}

type bridge struct {
	dial   Dial
	stream *stream // the latest, which may have dropped
	used   bool

	outMu sync.Mutex
	out   io.Writer
}

func (b *bridge) connect(ctx context.Context) error {
	conn, err := b.dial(ctx, b.used)
	if err != nil {
		return err
	}
	b.stream = &stream{conn: conn, inFlight: map[jsonrpc.ID]string{}, ended: make(chan struct{})}
	go b.answer(b.stream)
	return nil
}

func (b *bridge) forward(ctx context.Context, message jsonrpc.Message, line []byte) {
	request, _ := message.(*jsonrpc.Request)
	if request == nil || !request.IsCall() {
		if request != nil && request.Method == "notifications/cancelled" {
			b.stream.settle(cancelledID(request.Params)) // a cancelled call may get no reply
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

// answer copies whole lines only, so that a drop never leaves the client half a message.
func (b *bridge) answer(s *stream) {
	defer close(s.ended)
	replies := bufio.NewReaderSize(s.conn, 64<<10)
	for {
		line, err := replies.ReadBytes('\n')
		if err != nil {
			break
		}
		if e := readEnvelope(line); e.isReply {
			s.settle(e.id)
		}
		b.write(line)
	}
	for id, method := range s.drop() {
		b.fail(id, method, droppedMessage)
	}
}

// fail answers a tool call with a result, since clients show that to the model.
func (b *bridge) fail(id jsonrpc.ID, method, reason string) {
	if method != "tools/call" {
		b.reply(&jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: reason}})
		return
	}
	result, _ := json.Marshal(&mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: reason}}})
	b.reply(&jsonrpc.Response{ID: id, Result: result})
}

func (b *bridge) reply(response *jsonrpc.Response) {
	if line, err := jsonrpc.EncodeMessage(response); err == nil {
		b.write(append(line, '\n'))
	}
}

// A failed write means that the client has gone, and then its input ends too.
func (b *bridge) write(line []byte) {
	b.outMu.Lock()
	defer b.outMu.Unlock()
	_, _ = b.out.Write(line)
}

func cancelledID(params json.RawMessage) json.RawMessage {
	var cancelled struct{ RequestID json.RawMessage }
	_ = json.Unmarshal(params, &cancelled) // the server judges the message
	return cancelled.RequestID
}

// stream is one connection to the server, with the calls that it has yet to answer.
type stream struct {
	conn  io.ReadWriteCloser
	ended chan struct{}

	mu       sync.Mutex
	inFlight map[jsonrpc.ID]string // to the method; nil once dropped
	draining bool
}

// send reports whether the stream has taken on the duty to answer. If not, the
// server has not seen the call.
func (s *stream) send(request *jsonrpc.Request, line []byte) bool {
	s.mu.Lock()
	if s.inFlight == nil {
		s.mu.Unlock()
		return false
	}
	if request.Method != "subscriptions/listen" { // it lasts as long as the stream
		s.inFlight[request.ID] = request.Method
	}
	s.mu.Unlock()

	if n, err := s.conn.Write(line); err != nil && n == 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		alreadyFailed := s.inFlight == nil
		delete(s.inFlight, request.ID)
		return alreadyFailed
	}
	return true
}

func (s *stream) settle(rawID json.RawMessage) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(rawID))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	id, _ := jsonrpc.MakeID(value) // an unreadable id matches no call

	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.inFlight, id)
	s.closeIfDrained()
}

func (s *stream) drain() {
	s.mu.Lock()
	s.draining = true
	s.closeIfDrained()
	s.mu.Unlock()
	<-s.ended
}

func (s *stream) closeIfDrained() {
	if s.draining && len(s.inFlight) == 0 {
		_ = s.conn.Close()
	}
}

func (s *stream) drop() (unanswered map[jsonrpc.ID]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	unanswered, s.inFlight = s.inFlight, nil
	_ = s.conn.Close()
	return unanswered
}
