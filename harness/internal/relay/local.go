package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/yamux"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/api"
	"porthole/harness/internal/farend"
	"porthole/harness/internal/mcpserver"
)

// What a remote host may hold at one time.
const (
	maxAgents = 64
	maxCalls  = 32
)

// Connect opens a session in the workspace that stands for a remote host. An
// agent that had a browser is told that this one is new.
type Connect func(farEnd farend.FarEnd, hadBrowser bool) Session

// Session runs one agent's tool calls.
type Session interface {
	Call(ctx context.Context, tool string, arguments json.RawMessage) *mcp.CallToolResult
	Close()
}

// Local is the side of a relay that has the browser. One relay is active at a time.
type Local struct {
	open func(host string, farEnd farend.FarEnd) (Connect, error)

	mu     sync.Mutex
	active *lease
}

// NewLocal returns a Local that gets each remote host's workspace from open.
func NewLocal(open func(host string, farEnd farend.FarEnd) (Connect, error)) *Local {
	return &Local{open: open}
}

// lease is one run of `porthole relay`. Its agents' sessions outlast its links.
type lease struct {
	api.RelayRequest
	connect   Connect
	connected chan struct{}
	calls     chan struct{}
	replaced  chan string
	ended     chan struct{}

	// The LAN reads these while sessions open and close, so they take no lock.
	link      atomic.Pointer[link]
	addresses atomic.Pointer[[]netip.Addr]

	mu     sync.Mutex
	agents map[string]Session // nil once ended
}

// Hold makes a relay the active one, until holder ends or another replaces it.
func (l *Local) Hold(ctx context.Context, holder io.ReadWriteCloser, request api.RelayRequest) error {
	held := &lease{
		RelayRequest: request,
		calls:        make(chan struct{}, maxCalls),
		connected:    make(chan struct{}, 1),
		replaced:     make(chan string, 1),
		ended:        make(chan struct{}),
		agents:       map[string]Session{},
	}
	var err error
	if held.connect, err = l.open(request.Host, remoteFarEnd{local: l, host: request.Host}); err != nil {
		return err
	}
	var news api.RelayNews
	l.mu.Lock()
	previous := l.active
	l.active = held
	l.mu.Unlock()
	defer l.release(ctx, held)
	if previous != nil {
		news.Replaced = previous.Host
		offer(previous.replaced, "a relay to "+request.Host)
		<-previous.ended
	}
	return held.inform(ctx, holder, news)
}

// inform sends news to the holder for as long as the lease lasts.
func (held *lease) inform(ctx context.Context, holder io.ReadWriter, news api.RelayNews) error {
	ctx, gone := context.WithCancel(ctx)
	defer gone()
	go func() {
		defer gone()
		_, _ = io.Copy(io.Discard, holder)
	}()
	for {
		if err := json.NewEncoder(holder).Encode(news); err != nil || news.ReplacedBy != "" {
			return err
		}
		select {
		case <-held.connected:
			news = api.RelayNews{Connected: true}
		case by := <-held.replaced:
			news = api.RelayNews{ReplacedBy: by}
		case <-ctx.Done():
			return nil
		}
	}
}

// offer leaves out a value while one is still waiting.
func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

func (l *Local) release(ctx context.Context, held *lease) {
	defer close(held.ended)
	l.mu.Lock()
	if l.active == held {
		l.active = nil
	}
	l.mu.Unlock()

	held.mu.Lock()
	link, agents := held.link.Load(), held.agents
	held.agents = nil
	held.mu.Unlock()
	if link != nil {
		if ctx.Err() == nil { // After a harness that stops, the relay comes back.
			link.tell(routeGoodbye, nothing{})
		}
		link.close()
	}
	for _, agent := range agents {
		agent.Close()
	}
}

func (l *Local) activeLease() *lease {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.active
}

// Serve serves one connection of the active relay, until it ends.
func (l *Local) Serve(ctx context.Context, conn io.ReadWriteCloser, request api.RelayRequest) error {
	held := l.activeLease()
	if held == nil || held.ID != request.ID {
		return errInactive
	}
	link, err := newLink(conn, yamux.Client)
	if err != nil {
		return err
	}
	defer link.close()
	held.mu.Lock()
	held.link.Store(link)
	ended := held.agents == nil
	held.mu.Unlock()
	if ended {
		return errInactive
	}

	var hello greeting
	reply, err := link.ask(ctx, routeHello, nothing{}, maxMessage)
	if err == nil {
		err = json.Unmarshal(reply, &hello)
	}
	if err != nil {
		return fmt.Errorf("greeting %s: %w", held.Host, err)
	}
	held.addresses.Store(&hello.Addresses)
	held.dismiss(func(agent string) bool { return !slices.Contains(hello.Agents, agent) })
	offer(held.connected, struct{}{})
	link.serve(ctx, l.routes(held))
	return nil
}

var errInactive = errors.New("this relay is no longer the active one")

// routes is all that a remote host can reach.
func (l *Local) routes(held *lease) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST "+routeCall, held.limitCalls(announcingQueued(answering(maxCall, func(ctx context.Context, call toolCall) ([]byte, error) {
		agent, err := held.agent(call, remoteFarEnd{local: l, host: held.Host, agent: call.Agent, inMachine: call.InMachine})
		if err != nil {
			return nil, err
		}
		// This keeps an interim reply from ever following the final one.
		defer mcpserver.Queued(ctx)
		return encodeResult(agent.Call(ctx, call.Tool, call.Arguments))
	}))))
	mux.Handle("POST "+routeLeave, answering(maxMessage, func(_ context.Context, leaving string) ([]byte, error) {
		held.dismiss(func(agent string) bool { return agent == leaving })
		return nil, nil
	}))
	mux.Handle("POST "+routeReplaced, answering(maxMessage, func(context.Context, nothing) ([]byte, error) {
		offer(held.replaced, "another computer's relay to "+held.Host)
		return nil, nil
	}))
	return mux
}

func (held *lease) limitCalls(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		select {
		case held.calls <- struct{}{}:
			defer func() { <-held.calls }()
			return next(w, r)
		default:
			return fmt.Errorf("a relay carries %d calls at a time: wait for one to end", maxCalls)
		}
	}
}

func (held *lease) agent(call toolCall, farEnd farend.FarEnd) (Session, error) {
	const maxID = 64
	held.mu.Lock()
	defer held.mu.Unlock()
	agent, known := held.agents[call.Agent]
	switch {
	case known:
		return agent, nil
	case held.agents == nil:
		return nil, errInactive
	case call.Agent == "" || len(call.Agent) > maxID:
		return nil, errors.New("the call names no agent")
	case len(held.agents) == maxAgents:
		return nil, fmt.Errorf("a relay serves %d agents at a time: close one", maxAgents)
	}
	agent = held.connect(farEnd, call.HadBrowser)
	held.agents[call.Agent] = agent
	return agent, nil
}

func (held *lease) dismiss(left func(agent string) bool) {
	var leaving []Session
	held.mu.Lock()
	for id, agent := range held.agents {
		if left(id) {
			delete(held.agents, id)
			leaving = append(leaving, agent)
		}
	}
	held.mu.Unlock()
	for _, agent := range leaving {
		agent.Close()
	}
}
