package logs

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/network"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

const origin = "http://localhost:3000"

type closedPorts struct{}

func (closedPorts) IsWorkspace(host string) bool { return host == "localhost" }

func (closedPorts) Refusal(host string, port int) string {
	if port == 3000 {
		return ""
	}
	return fmt.Sprintf("%s:%d is not forwarded.", host, port)
}

// tab is a Log and the browser's end of its connection, which plays events and serves bodies.
type tab struct {
	*Log
	t       testing.TB
	pipe    net.Conn
	session *cdp.Session
	bodies  sync.Map
	lastID  int
}

func newTab(t testing.TB) *tab {
	ours, theirs := net.Pipe()
	conn := cdp.Open(ours)
	t.Cleanup(func() { _ = conn.Close() })
	tab := &tab{Log: New(closedPorts{}, func() {}), t: t, pipe: theirs, session: conn.Root()}
	go tab.answer()
	tab.Watch(tab.session)
	tab.navigate("first")
	return tab
}

func (b *tab) answer() {
	for commands := bufio.NewReader(b.pipe); ; {
		line, err := commands.ReadBytes(0)
		if err != nil {
			return
		}
		var command struct {
			ID     int
			Params struct{ RequestID string }
		}
		_ = json.Unmarshal(line[:len(line)-1], &command)
		body, _ := b.bodies.Load(command.Params.RequestID)
		reply, _ := json.Marshal(map[string]any{"id": command.ID, "result": map[string]any{"body": body}})
		_, _ = b.pipe.Write(append(reply, 0))
	}
}

func (b *tab) emit(method, params string, arguments ...any) {
	_, _ = fmt.Fprintf(b.pipe, `{"method":%q,"params":%s}`+"\x00", method, fmt.Sprintf(params, arguments...))
}

// flush returns once every event has been handled.
func (b *tab) flush() *Log {
	if err := cdp.Do(b.t.Context(), b.session, network.ClearBrowserCache, cdp.Empty{}); err != nil {
		b.t.Fatal(err)
	}
	return b.Log
}

func (b *tab) navigate(loader string) {
	b.emit("Page.frameNavigated", `{"frame":{"id":"top","loaderId":%q,"url":%q}}`, loader, origin+"/")
}

func (b *tab) begin(method, url string) (id string) {
	b.lastID++
	id = fmt.Sprint(b.lastID)
	b.emit("Network.requestWillBeSent", `{"requestId":%q,"loaderId":"first","frameId":"top","type":"Fetch","timestamp":1,"request":{"method":%q,"url":%q}}`, id, method, url)
	return id
}

func (b *tab) fetch(method, url string, status int, body string) {
	id := b.begin(method, url)
	b.bodies.Store(id, body)
	b.emit("Network.responseReceived", `{"requestId":%q,"response":{"status":%d}}`, id, status)
	b.emit("Network.loadingFinished", `{"requestId":%q,"timestamp":1}`, id)
}

func (b *tab) fail(url, reason string) {
	b.emit("Network.loadingFailed", `{"requestId":%q,"timestamp":1,"errorText":%q}`, b.begin("GET", url), reason)
}

func (b *tab) say(level, message string) {
	b.emit("Runtime.consoleAPICalled", `{"type":%q,"args":[{"type":"string","value":%q}]}`, level, message)
}

func (b *tab) problems(since Mark) string {
	lines, _ := b.flush().Problems(b.t.Context(), since)
	return strings.Join(lines, "\n")
}

func (b *tab) console(since Mark, level string) string {
	got, err := b.flush().Console(b.t.Context(), since, level)
	if err != nil {
		b.t.Fatal(err)
	}
	return got
}

func expectLines(t *testing.T, got string, want ...string) {
	t.Helper()
	if got != strings.Join(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

func TestProblemsAreFoldedAndLeaveNoiseOut(t *testing.T) {
	tab := newTab(t)
	tab.fetch("GET", origin+"/fine", 200, "")
	tab.fetch("GET", origin+"/favicon.ico", 404, "")
	tab.fail(origin+"/superseded", Aborted)
	tab.fetch("POST", origin+"/api?password=hunter2", 500, "{\n\"error\": 1}")
	tab.fetch("POST", origin+"/api?again", 500, "")
	tab.fail("http://localhost:8000/a", "net::ERR_CONNECTION_REFUSED")
	tab.fail("http://localhost:8000/b", "net::ERR_CONNECTION_REFUSED")
	tab.say("warning", "meh")
	tab.say("error", "bad\nClicked button")
	expectLines(t, tab.problems(0),
		`POST /api?password=*** → 500 { "error": 1} ×2`,
		"GET http://localhost:8000/a → net::ERR_CONNECTION_REFUSED",
		"localhost:8000 is not forwarded.",
		"GET http://localhost:8000/b → net::ERR_CONNECTION_REFUSED",
		"console.error: bad Clicked button")
}

func TestARepeatIsNewsToAReaderThatSawTheFirst(t *testing.T) {
	tab := newTab(t)
	tab.say("error", "again")
	_, seen := tab.flush().Problems(t.Context(), 0)
	expectLines(t, tab.problems(seen))
	tab.say("error", "again")
	expectLines(t, tab.problems(seen), "console.error: again")
	expectLines(t, tab.console(0, "error"), "[error] again ×2")
}

func TestARejectionHandledLateIsTakenBack(t *testing.T) {
	tab := newTab(t)
	tab.emit("Runtime.exceptionThrown", `{"exceptionDetails":{"exceptionId":7,"text":"Uncaught (in promise)","exception":{"type":"number","value":3}}}`)
	expectLines(t, tab.console(0, ""), "[error] Uncaught (in promise) 3")
	tab.emit("Runtime.exceptionRevoked", `{"exceptionId":7}`)
	expectLines(t, tab.console(0, ""), "No console messages.")
}

func TestAFloodIsBoundedAndKeepsTheErrorBeforeIt(t *testing.T) {
	tab := newTab(t)
	tab.say("error", "the cause")
	for i := range maxMessages + 500 {
		tab.say("log", fmt.Sprint("line ", i, strings.Repeat(".", 50)))
	}
	got := tab.console(0, "")
	for _, want := range []string{"has dropped 500 older messages", "of 1001 messages", "[error] the cause", "line 1499."} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing", want)
		}
	}
	if len(got) > text.MaxBody {
		t.Errorf("the reply has %d bytes", len(got))
	}
	expectLines(t, tab.console(tab.Mark(), ""), "No console messages.")
}

func TestRequestsAreBoundedByBytes(t *testing.T) {
	tab := newTab(t)
	for range maxRequests {
		tab.begin("GET", origin+"/"+strings.Repeat("x", 2*maxURLBytes))
	}
	held := tab.flush().Requests(0)
	if len(held)*maxURLBytes > maxRequestBytes || len(tab.open) != len(held) {
		t.Errorf("%d requests are held, and %d followed", len(held), len(tab.open))
	}
}

func TestLeavingAPageEndsItsRequests(t *testing.T) {
	tab := newTab(t)
	tab.begin("GET", origin+"/slow")
	tab.navigate("second")
	if got := tab.flush().Requests(0); len(got) != 1 || !got[0].Done || got[0].Failure != Aborted {
		t.Errorf("got %+v", got)
	}
}

func TestQueries(t *testing.T) {
	tab := newTab(t)
	tab.fetch("GET", origin+"/api/a.json?x=1", 200, "")
	tab.fetch("POST", origin+"/api/b", 404, "")
	tab.fetch("GET", "https://cdn.example.com/c.js", 503, "")
	tab.begin("GET", "https://notexample.com/d")
	for query, want := range map[Query]string{
		{}: "1234", {Limit: 2}: "34", {Method: "post"}: "2",
		{Hostname: "Example.com"}: "3", {Hostname: "localhost:3000"}: "12",
		{Status: "404"}: "2", {Status: " 5XX"}: "3", {Status: "failed"}: "23", {Status: "pending"}: "4",
		{URLPattern: "json?x"}: "1", {URLPattern: "*/api/*"}: "12", {URLPattern: `\.js$`}: "3", {URLPattern: "("}: "",
	} {
		listing, err := tab.flush().Network(t.Context(), 0, query)
		got := ""
		for line := range strings.Lines(listing) {
			if strings.Contains(line, "→") {
				got += line[:1]
			}
		}
		if err != nil || got != want {
			t.Errorf("%+v: got rows %q and error %v, want %q", query, got, err, want)
		}
	}
	for _, query := range []Query{{Status: "4"}, {Status: "bad"}, {Limit: -1}, {ID: 9}} {
		if _, err := tab.Network(t.Context(), 0, query); err == nil {
			t.Errorf("%+v was accepted", query)
		}
	}
}

func BenchmarkConsoleLine(b *testing.B) {
	tab := newTab(b)
	for i := 0; b.Loop(); i++ {
		tab.say("log", fmt.Sprint("line ", i))
	}
}

func BenchmarkRequest(b *testing.B) {
	tab := newTab(b)
	for b.Loop() {
		tab.fetch("GET", origin+"/src/module.js", 200, "")
	}
}

func TestScriptsSideBySideAreNewsOnlyAtFirstAtLastAndOnFailure(t *testing.T) {
	b := newTab(t)
	var news atomic.Int32
	b.flush().changed = func() { news.Add(1) }
	expect := func(want int32, of string) {
		t.Helper()
		b.flush()
		if got := news.Swap(0); got != want {
			t.Errorf("%s: %d changes, want %d", of, got, want)
		}
	}
	for id := range 4 {
		b.emit("Network.requestWillBeSent", `{"requestId":"s%d","loaderId":"first","type":"Script","request":{"url":"/m.js"}}`, id)
	}
	expect(1, "four beginnings")
	b.emit("Network.loadingFinished", `{"requestId":"s0"}`)
	b.emit("Network.loadingFinished", `{"requestId":"s1"}`)
	expect(0, "ends with others to come")
	b.begin("GET", origin+"/api")
	expect(1, "a fetch among them")
	b.emit("Network.loadingFailed", `{"requestId":"s2","errorText":"net::ERR_FAILED"}`)
	expect(1, "a failure")
	b.emit("Network.loadingFinished", `{"requestId":"s3"}`)
	expect(1, "the last end")
}
