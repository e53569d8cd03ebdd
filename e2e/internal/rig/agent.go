package rig

import (
	"context"
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// ProtocolVersion is the revision of MCP that most clients speak.
const ProtocolVersion = "2025-06-18"

// Args are a tool's arguments.
type Args = map[string]any

// Agent is an MCP client. Its calls and their replies are printed with a failed spec.
type Agent struct {
	Session *mcp.ClientSession
	Limit   time.Duration // how long a call may take
}

// Agent connects a new session through `porthole mcp flags...`. Agents of one workspace share its browser.
func (w *Workspace) Agent(flags ...string) *Agent {
	GinkgoHelper()
	return Connect(w.Command(context.Background(), append([]string{"mcp"}, flags...)...))
}

// Connect starts any command that serves MCP on its standard streams.
func Connect(cmd *exec.Cmd) *Agent {
	GinkgoHelper()
	if cmd.Stderr == nil {
		cmd.Stderr = GinkgoWriter
	}
	return ConnectTransport(&mcp.CommandTransport{Command: cmd})
}

// ConnectTransport connects over any MCP transport.
func ConnectTransport(transport mcp.Transport) *Agent {
	GinkgoHelper()
	ctx, cancel := context.WithCancel(context.Background())
	defer time.AfterFunc(5*time.Minute, cancel).Stop() // the server may be inside an emulated machine that is booting
	client := mcp.NewClient(&mcp.Implementation{Name: "porthole-e2e", Version: "1"}, nil)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: ProtocolVersion})
	Expect(err).NotTo(HaveOccurred())
	agent := &Agent{Session: session, Limit: callLimit}
	DeferCleanup(func() {
		agent.Close()
		cancel()
	})
	return agent
}

// Close ends the session. How the server exits is not judged, since specs kill it on purpose.
func (a *Agent) Close() { _ = a.Session.Close() }

// Reply is a tool's answer.
type Reply struct {
	Text   string // the text blocks, joined by newlines
	Image  []byte
	Failed bool
	Result *mcp.CallToolResult
}

// Try calls a tool. The error is the protocol's or the connection's, not the tool's.
func (a *Agent) Try(ctx context.Context, tool string, args Args) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, a.Limit)
	defer cancel()
	if args == nil {
		args = Args{}
	}
	shown, _ := json.Marshal(args)
	began := time.Now()
	result, err := a.Session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		GinkgoWriter.Printf("> %s %.300s\n! %v\n", tool, shown, err)
		return Reply{}, err
	}
	reply := NewReply(result)
	GinkgoWriter.Printf("> %s %.300s (%d ms, failed: %t)\n%.1500s\n", tool, shown, time.Since(began).Milliseconds(), reply.Failed, reply.Text)
	return reply, nil
}

// NewReply reads a result.
func NewReply(result *mcp.CallToolResult) Reply {
	reply := Reply{Failed: result.IsError, Result: result}
	var texts []string
	for _, block := range result.Content {
		switch block := block.(type) {
		case *mcp.TextContent:
			texts = append(texts, block.Text)
		case *mcp.ImageContent:
			reply.Image = block.Data
		}
	}
	reply.Text = strings.Join(texts, "\n")
	return reply
}

// Call returns the tool's reply, whether or not the tool failed.
func (a *Agent) Call(tool string, args Args) Reply {
	GinkgoHelper()
	reply, err := a.Try(context.Background(), tool, args)
	Expect(err).NotTo(HaveOccurred())
	return reply
}

// Do insists that the tool succeeds, and returns its text.
func (a *Agent) Do(tool string, args Args) string {
	GinkgoHelper()
	return a.Call(tool, args).OK()
}

// Fails insists that the tool fails, and returns its text.
func (a *Agent) Fails(tool string, args Args) string {
	GinkgoHelper()
	return a.Call(tool, args).Failure()
}

// OK insists that the tool succeeded, and returns its text.
func (r Reply) OK() string {
	GinkgoHelper()
	Expect(r.Failed).To(BeFalse(), "the tool failed: %s", r.Text)
	return r.Text
}

// Failure insists that the tool failed, and returns its text.
func (r Reply) Failure() string {
	GinkgoHelper()
	Expect(r.Failed).To(BeTrue(), "the tool reported success: %s", r.Text)
	return r.Text
}

// Underway is a call in flight.
type Underway struct {
	Cancel func()
	done   chan struct{}
	reply  Reply
	err    error
}

// Begin starts a call without waiting for it.
func (a *Agent) Begin(tool string, args Args) *Underway {
	ctx, cancel := context.WithCancel(context.Background())
	DeferCleanup(cancel)
	call := &Underway{Cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(call.done)
		call.reply, call.err = a.Try(ctx, tool, args)
	}()
	return call
}

// Done is closed when the call has ended.
func (u *Underway) Done() <-chan struct{} { return u.done }

// Wait returns the call's reply.
func (u *Underway) Wait() Reply {
	GinkgoHelper()
	<-u.done
	Expect(u.err).NotTo(HaveOccurred())
	return u.reply
}

// Navigate, like the shorthands below, insists on success and returns the reply's text.
func (a *Agent) Navigate(url string) string {
	GinkgoHelper()
	return a.Do("browser_navigate", Args{"url": url})
}

func (a *Agent) Click(selector string) string {
	GinkgoHelper()
	return a.Do("browser_click", Args{"selector": selector})
}

func (a *Agent) Fill(selector, value string) string {
	GinkgoHelper()
	return a.Do("browser_fill", Args{"selector": selector, "value": value})
}

func (a *Agent) Press(key string) string {
	GinkgoHelper()
	return a.Do("browser_press_key", Args{"key": key})
}

func (a *Agent) Evaluate(expression string) string {
	GinkgoHelper()
	return a.Do("browser_evaluate", Args{"expression": expression})
}

func (a *Agent) WaitFor(text string) string {
	GinkgoHelper()
	return a.Do("browser_wait_for", Args{"text": text, "timeout": Patience.Milliseconds()})
}

func (a *Agent) Snapshot() string {
	GinkgoHelper()
	return a.Do("browser_snapshot", nil)
}

// Ref takes a snapshot and returns the ref of the control with this name.
func (a *Agent) Ref(name string) string {
	GinkgoHelper()
	return RefIn(a.Snapshot(), name)
}

// RefIn returns the ref that follows the first mention of a quoted name on one line of a reply.
func RefIn(reply, name string) string {
	GinkgoHelper()
	match := regexp.MustCompile(`"` + regexp.QuoteMeta(name) + `".*?(@e\d+)`).FindStringSubmatch(reply)
	Expect(match).NotTo(BeNil(), "no ref for %q in:\n%s", name, reply)
	return match[1]
}
