package relay

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/internal/farend"
)

const (
	// reconnectWait is how long a call waits for a relay that has been cut.
	reconnectWait = 15 * time.Second
	// callTimeout is the time within which every tool call ends, plus the way there and back.
	callTimeout = 59 * time.Second
)

const (
	stillCut = "The relay to the browser is cut, so the call was not made. It reconnects by itself: call again. " +
		"To use a browser on this host instead, run `porthole stop` here."
	cutDuringCall = "The relay's connection was cut during this call, so the call may or may not have taken effect. " +
		"It reconnects by itself: look at the page before you repeat the call."
	relayEnded = "The browser is new: the relay has ended, so it now runs on this host."
)

// Remote is the side of a relay that has the agents. Once a relay has come it
// takes every call, even while it is cut, until it says goodbye.
type Remote struct {
	host farend.FarEnd

	mu        sync.Mutex
	link      *link         // nil while there is no relay
	changed   chan struct{} // closed when link changes
	agents    map[string]*Agent
	terminals map[string]farend.Terminal
}

// NewRemote returns a Remote that offers the ports and the terminal of host.
func NewRemote(host farend.FarEnd) *Remote {
	return &Remote{host: host, changed: make(chan struct{}), agents: map[string]*Agent{}, terminals: map[string]farend.Terminal{}}
}

// Serve serves one connection of a relay, until it ends.
func (r *Remote) Serve(ctx context.Context, conn io.ReadWriteCloser) error {
	link, err := newLink(conn, yamux.Server)
	if err != nil {
		return err
	}
	link.serve(ctx, r.routes(link))
	return nil
}

// Active reports whether calls are relayed.
func (r *Remote) Active() bool {
	link, _ := r.current()
	return link != nil
}

func (r *Remote) current() (*link, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.link, r.changed
}

// The caller holds the lock.
func (r *Remote) setLink(link *link) {
	close(r.changed)
	r.link, r.changed = link, make(chan struct{})
}

func (r *Remote) hello(from *link) greeting {
	r.mu.Lock()
	defer r.mu.Unlock()
	if previous := r.link; previous != nil && previous != from {
		// Without a word, that relay would reconnect and take this host back.
		go func() {
			previous.tell(routeReplaced, nothing{})
			previous.close()
		}()
	}
	r.setLink(from)
	return greeting{Addresses: r.host.Addresses(), Agents: slices.Collect(maps.Keys(r.agents))}
}

func (r *Remote) goodbye(from *link) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.link == from {
		r.setLink(nil)
	}
}

// awaitLink returns nil if there is no relay, and a cut link if the relay stays away.
func (r *Remote) awaitLink(ctx context.Context) *link {
	link, changed := r.current()
	if link == nil || !link.isCut() {
		return link
	}
	ctx, cancel := context.WithTimeout(ctx, reconnectWait)
	defer cancel()
	select {
	case <-changed:
	case <-ctx.Done():
	}
	link, _ = r.current()
	return link
}

// Agent is an agent of this host, whose calls a relay takes if there is one.
type Agent struct {
	remote    *Remote
	id        string
	farEnd    farend.FarEnd
	inMachine bool
	notify    func(line string)

	called, relayed atomic.Bool
}

// Join returns the Agent for a session, whose files are those of farEnd. So are
// its ports, if it is inMachine. notify opens the session's next reply with a line.
func (r *Remote) Join(farEnd farend.FarEnd, inMachine bool, notify func(line string)) *Agent {
	agent := &Agent{remote: r, id: rand.Text(), farEnd: farEnd, inMachine: inMachine, notify: notify}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.agents[agent.id] = agent
	return agent
}

// Call returns nil if there is no relay, and the call is this host's to run.
func (a *Agent) Call(ctx context.Context, tool string, arguments json.RawMessage) *mcp.CallToolResult {
	began := time.Now()
	link := a.remote.awaitLink(ctx)
	if link != nil && link.isCut() {
		return failure(stillCut)
	}
	hadBrowser, wasRelayed := a.called.Swap(true), a.relayed.Swap(link != nil)
	if link == nil {
		if wasRelayed {
			a.notify(relayEnded)
		}
		return nil
	}
	ctx, cancel := context.WithDeadline(ctx, began.Add(callTimeout))
	defer cancel()
	call := toolCall{Agent: a.id, InMachine: a.inMachine, HadBrowser: hadBrowser, Tool: tool, Arguments: arguments}
	switch result, err := link.call(ctx, call); {
	case err == nil:
		return result
	case link.isCut() || errors.Is(err, context.DeadlineExceeded):
		return failure(cutDuringCall)
	default:
		return failure(fmt.Sprintf("The relay did not carry the call: %v.", err))
	}
}

func (l *link) call(ctx context.Context, call toolCall) (*mcp.CallToolResult, error) {
	reply, err := l.ask(awaitingQueued(ctx), routeCall, call, maxCall)
	if err != nil {
		return nil, err
	}
	return decodeResult(reply)
}

func failure(reason string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: reason}}}
}

// Leave ends the agent's session on the other side.
func (a *Agent) Leave() {
	r := a.remote
	r.mu.Lock()
	delete(r.agents, a.id)
	link := r.link
	r.mu.Unlock()
	if link != nil && a.relayed.Load() {
		link.tell(routeLeave, a.id)
	}
}
