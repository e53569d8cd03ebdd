package page

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"porthole/harness/internal/text"
)

const maxSelector = 2000

// selector is one of a ref, a point, or a query for the helper.
type selector struct {
	source string
	ref    int
	point  *Point
	query  query
}

type query struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

var (
	refPattern    = regexp.MustCompile(`(?i)^(?:@|ref=@?)?e([0-9]{1,15})$`)
	prefixPattern = regexp.MustCompile(`(?is)^(text|label|xy|css)\s*=\s*(.*)$`)
	pointPattern  = regexp.MustCompile(`^([0-9]{1,6}(?:\.[0-9]+)?)\s*,\s*([0-9]{1,6}(?:\.[0-9]+)?)$`)
)

func (s selector) String() string { return text.Quote(s.source, 200) }

func parseSelector(source string) (selector, error) {
	s := selector{source: strings.TrimSpace(source)}
	if len(s.source) > maxSelector {
		return s, fmt.Errorf("The selector is over %d bytes. Use a ref from browser_snapshot.", maxSelector)
	}
	if parts := refPattern.FindStringSubmatch(s.source); parts != nil {
		if s.ref, _ = strconv.Atoi(parts[1]); s.ref == 0 {
			return s, errors.New("There is no ref @e0. Call browser_snapshot for the current refs.")
		}
		return s, nil
	}
	s.query = query{"css", s.source}
	if parts := prefixPattern.FindStringSubmatch(s.source); parts != nil {
		s.query = query{strings.ToLower(parts[1]), unquoted(parts[2])}
	}
	if strings.TrimSpace(s.query.Value) == "" {
		return s, errors.New("The selector is empty. Use CSS, a ref from browser_snapshot, text=…, label=… or xy=120,300.")
	}
	if s.query.Kind == "xy" {
		parts := pointPattern.FindStringSubmatch(s.query.Value)
		if parts == nil {
			return s, fmt.Errorf("%s is not a point. Write it as xy=120,300, in pixels from the top left of the view.", s)
		}
		x, _ := strconv.ParseFloat(parts[1], 64)
		y, _ := strconv.ParseFloat(parts[2], 64)
		s.point = &Point{x, y}
	}
	return s, nil
}

func unquoted(value string) string {
	for _, quote := range []string{`"`, `'`} {
		if len(value) >= 2 && strings.HasPrefix(value, quote) && strings.Count(value, quote) == 2 && strings.HasSuffix(value, quote) {
			return value[1 : len(value)-1]
		}
	}
	return value
}
