package logs

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/logs/sourcemap"
)

// script is code as it ran, with its map if it has one. Both may be unknown.
type script struct {
	request *exchange
	code    string
	mapping *sourcemap.Map
	bytes   int
}

func (s *script) locate(f frame) place {
	if s.mapping != nil {
		if position, found := s.mapping.Find(f.line, f.column); found {
			return place(position)
		}
	}
	found := f.unmapped()
	found.Code = sourcemap.Excerpt(s.code, f.line, f.column)
	return found
}

// scripts fetches the code behind frames during one search. A script that was
// requested is known by its request, so a hot reload never meets a stale map.
type scripts struct {
	log       *Log
	requested *ring[*script]
	evaluated map[frame]*script
	debuggers map[*cdp.Session]*scriptList
}

func newScripts(log *Log, cache *ring[*script]) *scripts {
	return &scripts{log: log, requested: cache, evaluated: map[frame]*script{}, debuggers: map[*cdp.Session]*scriptList{}}
}

func (s *scripts) of(ctx context.Context, m *message, f frame) *script {
	address, _, _ := strings.Cut(f.url, "#")
	s.log.mu.Lock()
	request := s.log.requests.newest(func(x *exchange) bool {
		return x.Began < m.mark && x.URL == address && x.Type != "Fetch" && x.Type != "XHR"
	})
	var seen exchange
	if request != nil {
		seen = *request
	}
	top := s.log.top
	s.log.mu.Unlock()

	if request == nil {
		key := frame{url: f.url, script: f.script}
		if m.mark <= top.since { // The script went with its document, and its id may now be another's.
			return &script{}
		}
		if s.evaluated[key] == nil {
			s.evaluated[key] = s.fromDebugger(ctx, top, m.session, f)
		}
		return s.evaluated[key]
	}
	found := s.requested.newest(func(known *script) bool { return known.request == request })
	if found == nil {
		found = fromRequest(ctx, top, &seen)
		if found.request = request; ctx.Err() == nil {
			s.requested.add(0, min(found.bytes, maxCachedScriptBytes), found)
		}
	}
	return found
}

// fromRequest prefers the body that the browser kept. The server is asked for a long
// script or a separate map only while it still serves the version that ran.
func fromRequest(ctx context.Context, top document, x *exchange) *script {
	body, cut, err := responseBody(ctx, x)
	if x.Type == typeDocument && err == nil {
		return &script{code: body, bytes: len(body)}
	}
	link := mapLink(body, x)
	// The body of a 304 is empty, and a dev server answers so at every reload.
	if err == nil && cut == 0 && body != "" && (link == "" || strings.HasPrefix(link, "data:")) {
		return withMap(ctx, top, x.URL, body, link)
	}
	if x.Method == http.MethodGet && x.Type != typeDocument {
		served, headers, loadErr := load(ctx, top, x.URL)
		if code := string(served); loadErr == nil && (err == nil && cut == 0 && code == body || sameVersion(x, headers) && strings.HasPrefix(code, body)) {
			return withMap(ctx, top, x.URL, code, mapLink(code, x))
		}
	}
	return &script{code: body, bytes: len(body)}
}

func mapLink(code string, x *exchange) string {
	return cmp.Or(header(x.responseHeaders, "SourceMap"), header(x.responseHeaders, "X-SourceMap"), sourcemap.Link(code))
}

func withMap(ctx context.Context, top document, address, code, link string) *script {
	if link != "" {
		if mapping, size, err := loadMap(ctx, top, address, link); err == nil {
			// A decoded map takes a few times the room of its text.
			return &script{mapping: mapping, bytes: 3 * size}
		}
	}
	return &script{code: code, bytes: len(code)}
}

// fromDebugger reads code that no request carried, as webpack's evals and Turbopack's hot updates.
func (s *scripts) fromDebugger(ctx context.Context, top document, session *cdp.Session, f frame) *script {
	if s.debuggers[session] == nil {
		s.debuggers[session] = listScripts(ctx, session)
	}
	id := cmp.Or(f.script, s.debuggers[session].newest(f.url))
	source, err := cdp.Call(ctx, session, debugger.GetScriptSource, debugger.GetScriptSourceParams{ScriptID: id})
	if err != nil {
		return &script{}
	}
	code, _ := cdp.Shortened(source.ScriptSource)
	// An inline script's lines count from the top of its document, which the debugger does not have.
	if link := sourcemap.Link(code); link != "" || strings.Contains(code, "# sourceURL=") {
		return withMap(ctx, top, f.url, code, link)
	}
	return &script{}
}

// close turns the debuggers off again: they slow a page down.
func (s *scripts) close() {
	for session := range s.debuggers {
		cdp.Send(session, debugger.Disable, cdp.Empty{})
	}
}

// scriptList has the id of the newest script at each URL.
type scriptList struct {
	mu  sync.Mutex
	ids map[string]protocol.ScriptID
}

func listScripts(ctx context.Context, session *cdp.Session) *scriptList {
	type parsed struct {
		ID  protocol.ScriptID `json:"scriptId"`
		URL string            `json:"url"`
	}
	list := &scriptList{ids: map[string]protocol.ScriptID{}}
	stop := cdp.On(session, protocol.Event[parsed]{Method: debugger.ScriptParsed.Method}, func(e parsed) {
		list.mu.Lock()
		defer list.mu.Unlock()
		// Ids are decimal and rise, but the scripts that exist already are listed in no order.
		known := list.ids[e.URL]
		if len(list.ids) < maxRequests && len(e.URL)+len(e.ID) <= maxURLBytes &&
			cmp.Or(cmp.Compare(len(e.ID), len(known)), cmp.Compare(e.ID, known)) > 0 {
			list.ids[e.URL] = e.ID
		}
	})
	defer stop()
	cdp.Send(session, debugger.Enable, debugger.EnableParams{})
	// A failure here shows when the source is asked for.
	_ = cdp.Do(ctx, session, debugger.SetSkipAllPauses, debugger.SetSkipAllPausesParams{Skip: true})
	return list
}

func (l *scriptList) newest(address string) protocol.ScriptID {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ids[address]
}
