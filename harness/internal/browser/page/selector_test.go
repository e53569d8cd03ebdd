package page

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestParseSelector(t *testing.T) {
	for source, wanted := range map[string]selector{
		"@e12":               {ref: 12},
		" ref=E7\r\n":        {ref: 7},
		"em":                 {query: query{"css", "em"}},
		"a[text=x]":          {query: query{"css", "a[text=x]"}},
		"Text = Sign up":     {query: query{"text", "Sign up"}},
		`text="Sign up"`:     {query: query{"text", "Sign up"}},
		`text="Yes" or "No"`: {query: query{"text", `"Yes" or "No"`}},
		"label=a=b":          {query: query{"label", "a=b"}},
		"xy=120, 300.5":      {query: query{"xy", "120, 300.5"}, point: &Point{120, 300.5}},
	} {
		wanted.source = strings.TrimSpace(source)
		NewWithT(t).Expect(parseSelector(source)).To(Equal(wanted))
	}
}

func TestParseSelectorNamesTheFault(t *testing.T) {
	for source, cause := range map[string]string{
		" ": "empty", `text=""`: "empty", "@e0": "no ref", "xy=1": "not a point", "xy=-1,2": "not a point",
		strings.Repeat("a ", maxSelector): "over",
	} {
		_, err := parseSelector(source)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), source)
	}
}

func FuzzParseSelector(f *testing.F) {
	for _, seed := range []string{"@e1", "text='a'", "xy=1,2", "css=", "div > p", "label=\xff\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		g := NewWithT(t)
		s, err := parseSelector(source)
		if err != nil {
			g.Expect(err.Error()).NotTo(ContainSubstring("\n"))
			return
		}
		g.Expect([]bool{s.ref > 0, s.query.Value != ""}).To(ConsistOf(true, false), "a selector is either a ref or a query")
		g.Expect(s.point != nil).To(Equal(s.query.Kind == "xy"))
		g.Expect(parseSelector(" " + source + "\r\n")).To(Equal(s))
	})
}
