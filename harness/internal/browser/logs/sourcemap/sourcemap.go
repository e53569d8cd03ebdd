// Package sourcemap finds the author's file and line behind a place in generated code.
package sourcemap

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	consumer "github.com/go-sourcemap/sourcemap"
)

// A few bytes of a map can ask for dozens in memory, so its size alone is no bound.
const (
	maxSegments = 1 << 20
	maxTokens   = 300_000
)

// Position is a place in the author's code.
type Position struct {
	Source  string // As the map names it, resolved against the map's URL.
	Line    int    // From 1.
	Code    string // The text around the place, if the map carries it.
	Library bool   // The source is a dependency or the bundler's own.
	Bundled bool   // No map was found, and the line is that of the bundler's rewrite of the source.
}

// Map is a plain or an index source map. It is not safe for concurrent use.
type Map struct {
	url      string
	sections []section
}

// section is decoded when first needed. Sections are chosen here, because the library
// refuses an index map with an empty section, and shifts every line by the column offset.
type section struct {
	Offset struct{ Line, Column int }
	Map    json.RawMessage

	decoded *consumer.Consumer
	ignored []string
}

// Parse reads the map that was found at mapURL.
func Parse(mapURL string, data []byte) (*Map, error) {
	if hasTooManyTokens(data) {
		return nil, errors.New("a source map has too many sections, sources or names")
	}
	var index struct{ Sections []section }
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, fmt.Errorf("reading a source map: %w", err)
	}
	if index.Sections == nil {
		index.Sections = []section{{Map: data}}
	}
	return &Map{url: mapURL, sections: index.Sections}, nil
}

func hasTooManyTokens(data []byte) bool {
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber() // So that only a fault of syntax ends the count.
	for range maxTokens {
		if _, err := tokens.Token(); err != nil {
			return false
		}
	}
	return true
}

// Find maps a generated line and column, both from 0.
func (m *Map) Find(line, column int) (position Position, found bool) {
	// The library trusts the indexes in a map, and a page writes the map.
	defer func() { found = recover() == nil && found }()
	for i := range slices.Backward(m.sections) {
		s := &m.sections[i]
		if line == s.Offset.Line && column >= s.Offset.Column {
			return s.find(m.url, 0, column-s.Offset.Column)
		}
		if line > s.Offset.Line {
			return s.find(m.url, line-s.Offset.Line, column)
		}
	}
	return Position{}, false
}

func (s *section) find(mapURL string, line, column int) (Position, bool) {
	if s.Map != nil {
		s.decode()
	}
	if s.decoded == nil {
		return Position{}, false
	}
	source, _, sourceLine, sourceColumn, found := s.decoded.Source(line+1, column)
	if !found || source == "" || sourceLine < 1 {
		return Position{}, false
	}
	resolved := Resolve(mapURL, source)
	return Position{
		Source:  resolved,
		Line:    sourceLine,
		Code:    Excerpt(s.decoded.SourceContent(source), sourceLine-1, sourceColumn),
		Library: IsLibrary(resolved) || slices.ContainsFunc(s.ignored, func(name string) bool { return strings.HasSuffix(source, name) }),
	}, true
}

// decode leaves a section that cannot be read without mappings.
func (s *section) decode() {
	data := s.Map
	s.Map = nil
	var extras struct {
		Mappings      string
		Sources       []string
		Sections      []struct{}
		IgnoreList    []int
		OldIgnoreList []int `json:"x_google_ignoreList"`
	}
	if json.Unmarshal(data, &extras) != nil || extras.Sections != nil ||
		strings.Count(extras.Mappings, ",")+strings.Count(extras.Mappings, ";") > maxSegments {
		return
	}
	for _, i := range append(extras.IgnoreList, extras.OldIgnoreList...) {
		if i >= 0 && i < len(extras.Sources) {
			s.ignored = append(s.ignored, extras.Sources[i])
		}
	}
	s.decoded, _ = consumer.Parse("", data)
}

// Link returns the URL in the last sourceMappingURL comment of a script or a style sheet.
func Link(code string) string {
	const marker = "# sourceMappingURL="
	at := strings.LastIndex(code, marker)
	if at < 2 || code[at-2:at] != "//" && code[at-2:at] != "/*" {
		return ""
	}
	link, _, _ := strings.Cut(code[at+len(marker):], "\n")
	link, _, _ = strings.Cut(link, "*/")
	// Such a comment is inside a string, as in a bundle of evals.
	if strings.ContainsAny(link, `"\`) {
		return ""
	}
	return strings.TrimSpace(link)
}

// Inline returns the content of a data URL.
func Inline(link string) ([]byte, error) {
	kind, content, found := strings.Cut(link, ",")
	if !found {
		return nil, errors.New("a data URL has no content")
	}
	if strings.HasSuffix(kind, ";base64") {
		return base64.StdEncoding.DecodeString(content)
	}
	decoded, err := url.PathUnescape(content)
	return []byte(decoded), err
}
