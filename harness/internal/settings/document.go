package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

const formatVersion = "1"

// entry is one key of a file, with the lines that it covers.
type entry struct {
	key        string
	value      any
	first, end int // indexes of lines; end is past the last
}

// document is a file's lines, kept so that a change leaves its comments alone.
type document struct {
	lines   []string
	entries []entry
}

// parseDocument finds each key's lines by letting the TOML library read one
// statement at a time.
func parseDocument(text string) (document, error) {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if strings.ContainsRune(text, 0) {
		return document{}, errors.New("line 1: this is not UTF-8 text: save the file as UTF-8")
	}
	if _, err := toml.Decode(text, new(map[string]any)); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return document{}, fmt.Errorf(`line %d: %s. A line looks like: uploads = true, or ports = [3000], or suspend_after = "10s"`,
				syntax.Position.Line, syntax.Message)
		}
		return document{}, err
	}
	d := document{lines: strings.Split(strings.TrimRight(text, "\n"), "\n")}
	for first, end := 0, 1; end <= len(d.lines); end++ {
		var statement map[string]any
		if _, err := toml.Decode(strings.Join(d.lines[first:end], "\n"), &statement); err != nil {
			continue // a list or a string that goes on
		}
		for key, value := range statement {
			d.entries = append(d.entries, entry{key: key, value: value, first: first, end: end})
		}
		first = end
	}
	return d, nil
}

// apply sets what the document says. It must hold shared settings or a
// workspace's, as shared tells.
func (d document) apply(s *Settings, shared bool) error {
	seen := map[string]int{}
	for _, e := range d.entries {
		key := normalKey(e.key)
		if earlier := seen[key]; earlier != 0 {
			return fmt.Errorf("line %d: %s is set on line %d already: remove one", e.first+1, key, earlier)
		}
		seen[key] = e.first + 1
		if err := e.apply(s, shared); err != nil {
			return fmt.Errorf("line %d: %w", e.first+1, err)
		}
	}
	return nil
}

func (e entry) apply(s *Settings, shared bool) error {
	text, ok := asText(e.value)
	if !ok {
		return fmt.Errorf("%.60q is a section, and this file has none: write key = value lines only", e.key)
	}
	if normalKey(e.key) == "version" {
		if text != formatVersion {
			return fmt.Errorf("the file's version is %.20q, and this Porthole reads version %s: upgrade Porthole", text, formatVersion)
		}
		return nil
	}
	d, err := s.find(e.key)
	if err != nil {
		return err
	}
	if d.shared != shared {
		return fmt.Errorf("%s belongs in the other settings file: remove the line and use `porthole settings set %[1]s`", d.key)
	}
	return d.parse(text)
}

// asText writes a TOML value as it would be typed on the command line.
func asText(value any) (string, bool) {
	switch value := value.(type) {
	case map[string]any, []map[string]any:
		return "", false
	case []any:
		var texts []string
		for _, item := range value {
			text, ok := asText(item)
			if !ok {
				return "", false
			}
			texts = append(texts, fmt.Sprintf("%q", text))
		}
		return "[" + strings.Join(texts, ", ") + "]", true
	default:
		return fmt.Sprint(value), true
	}
}

// with returns the document's text with one key set.
func (d document) with(key string, value any) (string, error) {
	encoded, err := toml.Marshal(map[string]any{key: value})
	if err != nil {
		return "", err
	}
	first, end := len(d.lines), len(d.lines)
	if i := slices.IndexFunc(d.entries, func(e entry) bool { return normalKey(e.key) == key }); i >= 0 {
		first, end = d.entries[i].first, d.entries[i].end
	}
	lines := slices.Concat(d.lines[:first], []string{strings.TrimSpace(string(encoded))}, d.lines[end:])
	return strings.Join(lines, "\n") + "\n", nil
}
