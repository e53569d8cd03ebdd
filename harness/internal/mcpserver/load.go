package mcpserver

import (
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// What one client may have in flight. It may be in a workspace machine, and
// must not be able to bloat the harness.
const (
	maxCalls     = 1000
	maxCallBytes = 32 << 20
)

// load is the calls of a stream that have not been answered.
type load struct {
	mu    sync.Mutex
	calls map[jsonrpc.ID]*pending
	bytes int
}

type pending struct {
	bytes     int
	cancelled bool
}

// take returns the reply to a call for which there is no room.
func (l *load) take(call *jsonrpc.Request) (refusal *jsonrpc.Response) {
	l.mu.Lock()
	defer l.mu.Unlock()
	reason := ""
	if l.calls[call.ID] != nil {
		reason = "A call with this id is in flight already. Give each call an id of its own."
	} else if len(l.calls) >= maxCalls || l.bytes+len(call.Params) > maxCallBytes {
		reason = fmt.Sprintf("A client may have %d calls or %d MiB in flight. Wait for some replies.", maxCalls, maxCallBytes>>20)
	}
	if reason != "" {
		return &jsonrpc.Response{ID: call.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: reason}}
	}
	l.calls[call.ID] = &pending{bytes: len(call.Params)}
	l.bytes += len(call.Params)
	return nil
}

func (l *load) release(id jsonrpc.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if call := l.calls[id]; call != nil {
		l.bytes -= call.bytes
		delete(l.calls, id)
	}
}

func (l *load) cancel(id jsonrpc.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if call := l.calls[id]; call != nil {
		call.cancelled = true
	}
}

func (l *load) isCancelled(id jsonrpc.ID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.calls[id] != nil && l.calls[id].cancelled
}
