package relay

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"

	"porthole/harness/api"
	"porthole/harness/internal/farend"
	"porthole/harness/internal/mcpserver"
)

const patience = 30 * time.Second

// fakeSession answers a call with the tool's name, but waits in "wait" until it is cancelled.
type fakeSession struct {
	farEnd  farend.FarEnd
	queue   chan struct{} // lets a waiting call take its place
	waiting atomic.Int32
	closed  atomic.Bool
}

func (s *fakeSession) Call(ctx context.Context, tool string, _ json.RawMessage) *mcp.CallToolResult {
	if tool == "wait" {
		s.waiting.Add(1)
		defer s.waiting.Add(-1)
		select {
		case <-s.queue:
			mcpserver.Queued(ctx)
		case <-ctx.Done():
		}
		<-ctx.Done()
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: tool}}}
}

func (s *fakeSession) Close() { s.closed.Store(true) }

// pair is both sides of a relay, joined by a pipe in place of ssh.
type pair struct {
	Gomega
	t        *testing.T
	folder   string
	local    *Local
	remote   *Remote
	news     chan api.RelayNews
	sessions chan *fakeSession
	hostEnd  farend.FarEnd
	cut      func() error
}

func newPair(t *testing.T) *pair {
	folder := t.TempDir()
	return connectTo(t, folder, NewRemote(farend.NewHost(folder)))
}

func connectTo(t *testing.T, folder string, remote *Remote) *pair {
	p := &pair{Gomega: NewWithT(t), t: t, folder: folder, remote: remote, news: make(chan api.RelayNews, 8), sessions: make(chan *fakeSession, maxAgents)}
	p.local = NewLocal(func(_ string, hostEnd farend.FarEnd) (Connect, error) {
		p.hostEnd = hostEnd
		return func(farEnd farend.FarEnd, _ bool) Session {
			session := &fakeSession{farEnd: farEnd, queue: make(chan struct{})}
			p.sessions <- session
			return session
		}, nil
	})
	command, harness := net.Pipe()
	t.Cleanup(func() { _ = command.Close() })
	go func() { _ = p.local.Hold(t.Context(), harness, api.RelayRequest{ID: "1", Host: "devbox"}) }()
	go func() {
		for decoder := json.NewDecoder(command); decoder.More(); {
			var news api.RelayNews
			_ = decoder.Decode(&news)
			p.news <- news
		}
	}()
	p.Eventually(p.news, patience).Should(Receive())
	p.link()
	return p
}

func (p *pair) link() {
	near, far := net.Pipe()
	p.cut = func() error {
		err := near.Close()
		link, _ := p.remote.current()
		p.Eventually(link.isCut, patience).Should(BeTrue())
		return err
	}
	go func() { _ = p.remote.Serve(p.t.Context(), far) }()
	go func() { _ = p.local.Serve(p.t.Context(), near, api.RelayRequest{ID: "1"}) }()
	p.Eventually(p.news, patience).Should(Receive(HaveField("Connected", true)))
}

func (p *pair) join(farEnd farend.FarEnd, inMachine bool) (*Agent, *fakeSession) {
	agent := p.remote.Join(farEnd, inMachine, func(string) {})
	p.Expect(p.call(agent, "first")).To(Equal("first"))
	return agent, <-p.sessions
}

func (p *pair) joinOnHost() (*Agent, *fakeSession) { return p.join(farend.NewHost(p.folder), false) }

func (p *pair) call(agent *Agent, tool string) string {
	return agent.Call(p.t.Context(), tool, nil).Content[0].(*mcp.TextContent).Text
}

func TestCancelledCallEndsOnTheOtherSide(t *testing.T) {
	p := newPair(t)
	agent, session := p.joinOnHost()
	ctx, cancel := context.WithCancel(t.Context())
	go agent.Call(ctx, "wait", nil)
	p.Eventually(session.waiting.Load, patience).Should(BeEquivalentTo(1))
	cancel()
	p.Eventually(session.waiting.Load, patience).Should(BeZero())
}

func TestNextCallStartsOnlyWhenTheOtherSideHasQueuedThisOne(t *testing.T) {
	p := newPair(t)
	agent, session := p.joinOnHost()
	var queued atomic.Bool
	go agent.Call(mcpserver.OnQueued(t.Context(), func() { queued.Store(true) }), "wait", nil)
	p.Eventually(session.waiting.Load, patience).Should(BeEquivalentTo(1))
	p.Expect(queued.Load()).To(BeFalse())
	close(session.queue)
	p.Eventually(queued.Load, patience).Should(BeTrue())
	p.Expect(session.waiting.Load()).To(BeEquivalentTo(1))
}

func TestSessionsOutlastACutUnlessTheirAgentsLeft(t *testing.T) {
	p := newPair(t)
	staying, kept := p.joinOnHost()
	leaving, dropped := p.joinOnHost()
	p.Expect(p.cut()).To(Succeed())
	leaving.Leave()
	p.link()
	p.Expect(p.call(staying, "again")).To(Equal("again"))
	p.Expect(p.sessions).To(BeEmpty())
	p.Expect([]bool{kept.closed.Load(), dropped.closed.Load()}).To(Equal([]bool{false, true}))
	staying.Leave()
	p.Eventually(kept.closed.Load, patience).Should(BeTrue())
}

func TestAnotherComputersRelayTakesTheHostOver(t *testing.T) {
	first := newPair(t)
	second := connectTo(t, first.folder, first.remote)
	first.Eventually(first.news, patience).Should(Receive(HaveField("ReplacedBy", "another computer's relay to devbox")))
	first.Eventually(first.local.activeLease, patience).Should(BeNil())
	second.joinOnHost()
}

func TestFilesAreThoseOfTheAgentsFolder(t *testing.T) {
	p := newPair(t)
	_, session := p.joinOnHost()
	files, ctx := session.farEnd, t.Context()
	const name = "a b&c/é.txt"
	p.Expect(files.Create(ctx, name, false, strings.NewReader("first"))).To(Succeed())
	unread := strings.NewReader("second")
	p.Expect(files.Create(ctx, name, false, unread)).To(MatchError(fs.ErrExist))
	p.Expect(unread.Len()).To(Equal(len("second")))
	broken := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("the browser ended")))
	p.Expect(files.Create(ctx, name, true, broken)).NotTo(Succeed())

	file, err := files.Open(ctx, name)
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(io.ReadAll(file)).To(BeEquivalentTo("first"))
	p.Expect(files.Create(ctx, name, true, unread)).To(Succeed())
	p.Expect(os.ReadFile(filepath.Join(p.folder, name))).To(BeEquivalentTo("second"))
	p.Expect(files.Open(ctx, "missing")).Error().To(MatchError(fs.ErrNotExist))
	p.Expect(files.Open(ctx, "../outside")).Error().To(MatchError(ContainSubstring("outside the workspace")))
	p.Expect(files.Create(ctx, "../outside", true, strings.NewReader(strings.Repeat("x", 4<<20)))).To(MatchError(ContainSubstring("outside the workspace")))
	p.Eventually(func() ([]os.DirEntry, error) { return os.ReadDir(filepath.Join(p.folder, "a b&c")) }, patience).Should(HaveLen(1))
}

func TestPortsAreTheHostsUnlessTheAgentIsInAMachine(t *testing.T) {
	p := newPair(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	p.Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			request, _ := io.ReadAll(conn)
			_, _ = fmt.Fprintf(conn, "got %s", request)
			_ = conn.Close()
		}
	}()
	port := listener.Addr().(*net.TCPAddr).Port

	confined, session := p.join(farend.Refusing{Reason: errors.New("closed in the machine")}, true)
	p.Expect(session.farEnd.Dial(t.Context(), port)).Error().To(MatchError("closed in the machine"))
	confined.Leave()
	p.Expect(session.farEnd.Dial(t.Context(), port)).Error().To(MatchError("the remote agent has left"))

	agent, session := p.joinOnHost()
	agent.Leave()
	conn, err := session.farEnd.Dial(t.Context(), port)
	p.Expect(err).NotTo(HaveOccurred())
	p.Expect(io.WriteString(conn, "all")).To(Equal(3))
	p.Expect(conn.(stream).CloseWrite()).To(Succeed())
	p.Expect(io.ReadAll(conn)).To(BeEquivalentTo("got all"))
}

func TestTerminalIsOnTheRemoteHost(t *testing.T) {
	t.Setenv("SHELL", "/bin/sh")
	p := newPair(t)
	t.Setenv("HOME", p.folder)
	terminal, err := p.hostEnd.Terminal(t.Context(), farend.Size{Cols: 101, Rows: 33})
	p.Expect(err).NotTo(HaveOccurred())
	defer terminal.Close()
	p.Expect(io.WriteString(terminal, "stty size; exit\n")).NotTo(BeZero())
	p.Expect(io.ReadAll(terminal)).To(ContainSubstring("33 101"))
}

func TestRemoteHostGetsTheToolsAndNothingMore(t *testing.T) {
	p := newPair(t)
	link, _ := p.remote.current()
	for _, route := range []string{api.PathSettings, api.PathStop, api.PathCall, routeDial + "?port=22", routeFile + "?path=x", routeTerminal} {
		for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodPost} {
			p.Expect(link.send(t.Context(), method, route, nil, nil)).Error().To(MatchError(ContainSubstring("404")))
		}
	}
	for _, body := range []string{"", "{", "[]", "{}", `{"agent":"` + strings.Repeat("x", 100) + `"}`} {
		p.Expect(link.send(t.Context(), http.MethodPost, routeCall, strings.NewReader(body), nil)).Error().To(HaveOccurred())
	}
	p.Expect(p.sessions).To(BeEmpty())
	p.joinOnHost()
}

func TestRemoteHostIsBounded(t *testing.T) {
	p := newPair(t)
	agent, session := p.joinOnHost()
	for range maxAgents - 1 {
		p.joinOnHost()
	}
	p.Expect(p.call(p.remote.Join(nil, false, nil), "first")).To(ContainSubstring("64 agents at a time"))
	p.Eventually(p.local.activeLease().calls, patience).Should(BeEmpty())
	for range maxCalls {
		go agent.Call(t.Context(), "wait", nil)
	}
	p.Eventually(session.waiting.Load, patience).Should(BeEquivalentTo(maxCalls))
	p.Expect(p.call(agent, "one more")).To(ContainSubstring("32 calls at a time"))
}

func TestAResultCrossesUnchanged(t *testing.T) {
	g := NewWithT(t)
	result := &mcp.CallToolResult{IsError: true, Content: []mcp.Content{
		&mcp.TextContent{Text: "é <b>\n"}, &mcp.ImageContent{MIMEType: "image/jpeg", Data: []byte{0xff, 0}}, &mcp.TextContent{},
	}}
	encoded, err := encodeResult(result)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(decodeResult(encoded)).To(Equal(result))
	g.Expect(decodeResult(encoded[:len(encoded)-1])).Error().To(HaveOccurred())
	g.Expect(encodeResult(&mcp.CallToolResult{Content: []mcp.Content{&mcp.AudioContent{}}})).Error().To(HaveOccurred())
}

func FuzzBannerAfterChatter(f *testing.F) {
	for _, seed := range []string{"", "Welcome!\r\n", "no newline", "\x1b[0m\x00", strings.Repeat("x", 4090)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, chatter string) {
		if len(chatter) >= maxChatter-len(banner) || strings.Contains(chatter, bannerName) {
			return
		}
		g, out := NewWithT(t), bufio.NewReader(strings.NewReader(chatter+banner+"link"))
		g.Expect(awaitBanner(out)).To(Succeed())
		g.Expect(io.ReadAll(out)).To(BeEquivalentTo("link"))
	})
}

func TestAnotherVersionIsNamed(t *testing.T) {
	err := awaitBanner(bufio.NewReader(strings.NewReader(bannerName + "1\n")))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("another version")))
}
