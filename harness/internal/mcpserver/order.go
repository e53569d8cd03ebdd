package mcpserver

import (
	"context"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// arrivals puts a stream's tool calls back in the order in which they came,
// which the SDK loses by giving each a goroutine. A call starts once the one
// before it has been queued or has ended.
type arrivals struct {
	mu      sync.Mutex
	waiting []arrival
}

type arrival struct {
	id   jsonrpc.ID
	turn chan struct{} // closed when it is first in line
}

type queuedKey struct{}

// Queued tells that the call of ctx has taken its place wherever order matters,
// so that its client's next call may start. It may be repeated.
func Queued(ctx context.Context) {
	if leave, ok := ctx.Value(queuedKey{}).(func()); ok {
		leave()
	}
}

// OnQueued is for a call that arrives by another way than this server. [Queued]
// on the returned context calls queued, perhaps more than once.
func OnQueued(ctx context.Context, queued func()) context.Context {
	return context.WithValue(ctx, queuedKey{}, queued)
}

func (a *arrivals) add(id jsonrpc.ID) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = append(a.waiting, arrival{id, make(chan struct{})})
	if len(a.waiting) == 1 {
		close(a.waiting[0].turn)
	}
}

// await returns the call's context, for Queued, when its turn has come.
func (a *arrivals) await(ctx context.Context, id jsonrpc.ID) (context.Context, error) {
	a.mu.Lock()
	i := a.find(id)
	if i < 0 { // a second round of the same call
		a.mu.Unlock()
		return ctx, nil
	}
	turn := a.waiting[i].turn
	a.mu.Unlock()
	select {
	case <-turn:
		return context.WithValue(ctx, queuedKey{}, sync.OnceFunc(func() { a.remove(id) })), nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (a *arrivals) remove(id jsonrpc.ID) {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := a.find(id)
	if i < 0 {
		return
	}
	a.waiting = slices.Delete(a.waiting, i, i+1)
	if i == 0 && len(a.waiting) > 0 {
		close(a.waiting[0].turn)
	}
}

func (a *arrivals) find(id jsonrpc.ID) int {
	return slices.IndexFunc(a.waiting, func(waiting arrival) bool { return waiting.id == id })
}
