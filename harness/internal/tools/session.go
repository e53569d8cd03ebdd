package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

const (
	// callLimit is just under the 60 s at which common clients give up.
	callLimit = 58 * time.Second
	// waitLimit leaves a call that waits to the end the time to say so.
	waitLimit = callLimit - 500*time.Millisecond
	// lateBytes bounds what opens a reply.
	lateBytes = text.MaxReply - text.MaxBody - 200
)

var errTooLong = fmt.Errorf("The call was stopped after %s. Call browser_snapshot to see the page's state.", callLimit)

// Workspace is what the tools need of the workspace that they serve.
type Workspace interface {
	// Browser claims or resumes the browser, which keeps running until release.
	Browser(ctx context.Context) (b *browser.Browser, release func(), err error)
	Forward(ctx context.Context, port int) error
	// Open and Create are confined to the workspace's folder.
	Open(ctx context.Context, path string) (io.ReadCloser, error)
	Create(ctx context.Context, path string, overwrite bool, content io.Reader) error
	// AskHuman waits for the person's Done.
	AskHuman(ctx context.Context, message string) error
}

// Session is one agent's use of the tools.
type Session struct {
	workspace Workspace
	tools     []tool
	// arrivals keeps calls in order until each has its place in a tab's queue.
	arrivals browser.Queue

	explainMask sync.Once

	mu      sync.Mutex
	agent   *browser.Agent
	notices []string
}

// NewSession returns a session that has no browser yet.
func NewSession(workspace Workspace) *Session {
	return &Session{workspace: workspace, tools: declared()}
}

// Notify adds a line to the start of the next reply.
func (s *Session) Notify(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notices = append(s.notices, line)
}

// Close frees the session's tab.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.agent != nil {
		s.agent.Close()
	}
}

func (s *Session) agentIn(b *browser.Browser) *browser.Agent {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.agent == nil || s.agent.Browser() != b {
		s.agent = b.NewAgent()
	}
	return s.agent
}

// call is one tool call, and what it holds until it ends.
type call struct {
	session   *Session
	workspace Workspace
	arrival   browser.Turn
	// waitUntil is the latest time at which a call that only waits gives up.
	waitUntil time.Time

	agent   *browser.Agent
	visit   *browser.Visit
	release func()
	late    []string
	// verbatim marks a reply that is a value the agent asked for.
	verbatim bool
	// image goes before the text of the reply.
	image *mcp.ImageContent
}

// connect claims or resumes the browser.
func (c *call) connect(ctx context.Context) error {
	if c.agent != nil {
		return nil
	}
	b, release, err := c.workspace.Browser(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errTooLong) {
		return fmt.Errorf("The browser is still starting after %s, so nothing was done. Call again to keep waiting.", callLimit)
	} else if err != nil {
		return err
	}
	c.release = release
	if err := c.arrival.Wait(ctx); err != nil {
		return err
	}
	c.agent = c.session.agentIn(b)
	return nil
}

// visitTab waits for the call's turn on a tab.
func (c *call) visitTab(ctx context.Context, id int) (err error) {
	if err := c.connect(ctx); err != nil {
		return err
	}
	if c.visit, err = c.agent.Visit(ctx, id); err != nil {
		return err
	}
	c.arrival.Leave()
	return c.visit.Begin(ctx)
}

func (c *call) end(ctx context.Context) {
	c.arrival.Leave()
	if c.visit != nil {
		c.late = c.visit.Late
		c.visit.End()
	} else if c.agent != nil {
		c.late = c.agent.News(ctx, nil)
	}
	if c.release != nil {
		c.release()
	}
}

// Call runs a tool. Every failure is a result that the agent can read.
func (s *Session) Call(ctx context.Context, name string, arguments json.RawMessage) *mcp.CallToolResult {
	ctx, cancel := context.WithTimeoutCause(ctx, callLimit, errTooLong)
	defer cancel()
	c := &call{session: s, workspace: s.workspace, arrival: s.arrivals.Join(), waitUntil: time.Now().Add(waitLimit)}
	words, err := c.run(ctx, name, arguments)
	if err != nil {
		words, c.image = explain(err), nil
	}

	if c.agent != nil {
		c.mask(&words)
	}
	s.mu.Lock()
	opening := s.notices
	s.notices = nil
	s.mu.Unlock()
	if len(c.late) > 0 {
		opening = append(append(opening, "Since the last reply:"), c.late...)
	}
	// A cancelled call gets no reply, so what would have opened it opens the next.
	if errors.Is(ctx.Err(), context.Canceled) && len(opening) > 0 {
		s.Notify(bounded(strings.Join(opening, "\n"), lateBytes/2))
	}
	result := &mcp.CallToolResult{IsError: err != nil}
	if len(opening) > 0 {
		result.Content = append(result.Content, &mcp.TextContent{Text: bounded(strings.Join(opening, "\n"), lateBytes) + "\n"})
	}
	if c.image != nil {
		result.Content = append(result.Content, c.image)
	}
	if words != "" || c.image == nil {
		result.Content = append(result.Content, &mcp.TextContent{Text: bounded(words, text.MaxBody+150)})
	}
	return result
}

// mask hides the passwords that have been typed.
func (c *call) mask(words *string) {
	b := c.agent.Browser()
	if masked := b.Mask(*words); masked != *words && !c.verbatim {
		*words = masked
		c.session.explainMask.Do(func() { c.session.Notify("*** stands for a text that was typed as a password.") })
	}
	for i, line := range c.late {
		c.late[i] = b.Mask(line)
	}
}

func (c *call) run(ctx context.Context, name string, arguments json.RawMessage) (words string, err error) {
	// A bug, or a reply from a hostile browser, costs one call and not the harness.
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("tool panicked", "tool", name, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s failed inside Porthole: %v. The harness's log has the details.", name, cause)
		}
	}()
	defer c.end(ctx)
	at := slices.IndexFunc(c.session.tools, func(t tool) bool { return t.name == name })
	if at < 0 {
		return "", fmt.Errorf("There is no tool %s. The tool list has the names, which all start with browser_.", text.Quote(name, 60))
	}
	return c.session.tools[at].run(ctx, c, arguments)
}

func explain(err error) string {
	words := []rune(err.Error())
	switch {
	case errors.Is(err, cdp.ErrClosed):
		words[0] = unicode.ToUpper(words[0])
		return string(words) + ". The next call starts a new browser."
	case errors.Is(err, cdp.ErrDetached):
		return "The tab has closed. Call browser_list_tabs to see the others."
	}
	return string(words)
}

// bounded is the last guard on a reply's size. Tools that can continue cut their own.
func bounded(words string, limit int) string {
	if len(words) <= limit {
		return strings.ToValidUTF8(words, "?")
	}
	return fmt.Sprintf("%s…\n(Cut; there were %d bytes.)", text.Prefix(words, limit-50), len(words))
}
