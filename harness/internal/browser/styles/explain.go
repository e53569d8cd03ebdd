package styles

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/logs"
	"porthole/harness/internal/browser/logs/sourcemap"
	"porthole/harness/internal/text"
)

const (
	maxRules, maxRuleBytes, maxValueBytes = 30, 500, 120
	maxSheets, maxSheetBytes              = 5000, 16 << 20
)

// Explain returns a line for each of the author's rules that wins something on an element,
// the strongest first. It has the session's CSS domain to itself, and leaves it off.
func Explain(ctx context.Context, s *cdp.Session, log *logs.Log, element runtime.RemoteObjectID) ([]string, error) {
	sheets := &sheets{session: s, log: log, headers: map[protocol.StyleSheetID]*css.StyleSheetHeader{}, maps: map[protocol.StyleSheetID]*sourcemap.Map{}}
	defer cdp.On(s, css.StyleSheetAdded, sheets.add)()
	cdp.Send(s, dom.GetDocument, dom.GetDocumentParams{Depth: new(int64(0))})
	defer cdp.Send(s, css.Disable, cdp.Empty{})
	if err := cdp.Do(ctx, s, css.Enable, cdp.Empty{}); err != nil {
		return nil, err
	}
	node, err := cdp.Call(ctx, s, dom.RequestNode, dom.RequestNodeParams{ObjectID: element})
	if err != nil {
		return nil, err
	}
	command := protocol.Command[css.GetMatchedStylesForNodeParams, matches]{Method: css.CommandGetMatchedStylesForNode}
	matched, err := cdp.Call(ctx, s, command, css.GetMatchedStylesForNodeParams{NodeID: node.NodeID})
	if err != nil {
		return nil, err
	}

	var lines []string
	rules := winners(matched)
	for _, r := range rules[:min(len(rules), maxRules)] {
		lines = append(lines, strings.TrimSpace(sheets.place(ctx, r)+"  "+r.String()))
	}
	if len(rules) > maxRules {
		lines = append(lines, "and "+text.Count(len(rules)-maxRules, "weaker rule"))
	}
	return lines, nil
}

func (r *rule) String() string {
	var head, declarations []string
	if r.inherited {
		head = append(head, "inherited from")
	}
	for _, media := range r.Media {
		head = append(head, "@media "+text.Clip(media.Text, maxValueBytes))
	}
	for _, d := range r.Style.Declarations {
		declaration := d.Name + ": " + text.Clip(d.Value, maxValueBytes)
		if d.rejected() {
			declaration += " (invalid, ignored)"
		}
		declarations = append(declarations, declaration)
	}
	head = append(head, text.Clip(r.Selectors.Text, maxValueBytes))
	return strings.Join(head, " ") + " { " + text.Clip(strings.Join(declarations, "; "), maxRuleBytes) + " }"
}

// sheets knows where a document's style sheets came from.
type sheets struct {
	session *cdp.Session
	log     *logs.Log
	maps    map[protocol.StyleSheetID]*sourcemap.Map

	mu      sync.Mutex
	headers map[protocol.StyleSheetID]*css.StyleSheetHeader
	bytes   int
}

func (s *sheets) add(event css.EventStyleSheetAdded) {
	s.mu.Lock()
	defer s.mu.Unlock()
	header := event.Header
	if s.bytes += len(header.SourceURL) + len(header.SourceMapURL); len(s.headers) < maxSheets && s.bytes < maxSheetBytes {
		s.headers[header.StyleSheetID] = header
	}
}

// place returns the file and line of a rule. Lines count from 0 within a sheet, and a <style> starts within its document.
func (s *sheets) place(ctx context.Context, r *rule) string {
	s.mu.Lock()
	header := s.headers[r.Sheet]
	s.mu.Unlock()
	if header == nil {
		return ""
	}
	if len(r.Selectors.Selectors) == 0 || r.Selectors.Selectors[0] == nil || r.Selectors.Selectors[0].Range == nil {
		return "(added by a script)"
	}
	start := r.Selectors.Selectors[0].Range
	line := int(start.StartLine)
	if mapping := s.sourceMap(ctx, header); mapping != nil {
		if at, found := mapping.Find(line, int(start.StartColumn)); found {
			return s.label(at.Source, at.Line)
		}
	}
	if header.HasSourceURL || header.SourceURL != "" && !header.IsMutable && !header.IsConstructed {
		return s.label(header.SourceURL, line+int(header.StartLine)+1)
	}
	if file := s.viteFile(ctx, header); file != "" {
		return s.label(file, line+1)
	}
	return "(added by a script)"
}

func (s *sheets) label(source string, line int) string {
	return sourcemap.FileName(source, s.log.Origin()) + ":" + strconv.Itoa(line)
}

func (s *sheets) sourceMap(ctx context.Context, header *css.StyleSheetHeader) *sourcemap.Map {
	if _, tried := s.maps[header.StyleSheetID]; !tried && header.SourceMapURL != "" {
		s.maps[header.StyleSheetID] = s.log.SourceMap(ctx, header.SourceURL, header.SourceMapURL)
	}
	return s.maps[header.StyleSheetID]
}

// viteFile returns the file that Vite's dev server names on a <style>. By default it sends no map for CSS.
func (s *sheets) viteFile(ctx context.Context, header *css.StyleSheetHeader) string {
	owner, err := cdp.Call(ctx, s.session, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: header.OwnerNode})
	if err != nil || owner.Node == nil {
		return ""
	}
	for attribute := range slices.Chunk(owner.Node.Attributes, 2) {
		if len(attribute) == 2 && attribute[0] == "data-vite-dev-id" {
			return attribute[1]
		}
	}
	return ""
}
