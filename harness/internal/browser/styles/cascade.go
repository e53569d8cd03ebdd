// Package styles finds the author's CSS declarations that decide how an element looks.
package styles

import (
	"regexp"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
)

// declaration is CDP's CSSProperty. In cdproto's type, a missing parsedOk reads as false, not true.
type declaration struct {
	Name      string           `json:"name"`
	Value     string           `json:"value"`
	Important bool             `json:"important"`
	Disabled  bool             `json:"disabled"`
	ParsedOK  *bool            `json:"parsedOk"`
	Range     *css.SourceRange `json:"range"`
	Longhands []declaration    `json:"longhandProperties"`

	wins bool
}

type style struct {
	Declarations []*declaration `json:"cssProperties"`
}

type rule struct {
	Sheet     protocol.StyleSheetID `json:"styleSheetId"`
	Origin    string                `json:"origin"`
	Selectors css.SelectorList      `json:"selectorList"`
	Media     []css.Value           `json:"media"`
	Layers    []css.Value           `json:"layers"`
	Style     style                 `json:"style"`

	inherited bool
}

// matches are the rules of one element, the weakest first.
type matches struct {
	Inline style `json:"inlineStyle"`
	Rules  []struct {
		Rule *rule `json:"rule"`
	} `json:"matchedCSSRules"`
	Ancestors []matches `json:"inherited"`
}

const styleAttribute = "style attribute"

var (
	inherits = regexp.MustCompile(`^(?:--|font|list-style|white-space|text-(?:align|indent|transform|shadow|wrap)|` +
		`(?:color|color-scheme|cursor|direction|fill|stroke|hyphens|letter-spacing|line-height|overflow-wrap|` +
		`pointer-events|visibility|word-break|word-spacing|writing-mode|border-collapse|border-spacing|accent-color|caret-color)$)`)
	variable = regexp.MustCompile(`var\(\s*(--[\w-]+)`)
)

// winners returns the author's rules, the strongest first, with only the declarations that
// take effect or that the browser rejected. Of the variables, it keeps those that are used.
func winners(element matches) (rules []*rule) {
	decided := map[string]bool{}
	for depth, level := range append([]matches{element}, element.Ancestors...) {
		own := level.strongestFirst()
		for _, r := range own {
			r.inherited = depth > 0
		}
		for _, r := range byImportance(own) {
			r.decide(decided, true)
		}
		for _, r := range own {
			r.decide(decided, false)
		}
		rules = append(rules, own...)
	}
	rules = slices.DeleteFunc(rules, func(r *rule) bool { return r.Origin == "user-agent" })
	used := usedVariables(rules)
	return slices.DeleteFunc(rules, func(r *rule) bool {
		r.Style.Declarations = slices.DeleteFunc(r.Style.Declarations, func(d *declaration) bool {
			if strings.HasPrefix(d.Name, "--") {
				return !d.wins || !used[d.Name]
			}
			// Another browser's prefix is no mistake.
			return !d.wins && (!d.rejected() || r.inherited || strings.HasPrefix(d.Name, "-"))
		})
		return len(r.Style.Declarations) == 0
	})
}

func (m matches) strongestFirst() []*rule {
	rules := []*rule{{Selectors: css.SelectorList{Text: styleAttribute}, Style: m.Inline}}
	for _, match := range slices.Backward(m.Rules) {
		if match.Rule != nil {
			rules = append(rules, match.Rule)
		}
	}
	for _, r := range rules {
		// After what was written, Chromium lists the same again as longhands, without a range.
		written := slices.ContainsFunc(r.Style.Declarations, func(d *declaration) bool { return d != nil && d.Range != nil })
		r.Style.Declarations = slices.DeleteFunc(r.Style.Declarations, func(d *declaration) bool {
			return d == nil || d.Disabled || written && d.Range == nil
		})
	}
	return rules
}

// byImportance orders rules for their !important declarations, where origins and layers count in reverse.
func byImportance(strongestFirst []*rule) []*rule {
	var ordered, layer []*rule
	for _, r := range strongestFirst[1:] {
		if layer != nil && (r.Origin != layer[0].Origin || !slices.EqualFunc(r.Layers, layer[0].Layers, sameText)) {
			ordered, layer = append(layer, ordered...), nil
		}
		layer = append(layer, r)
	}
	return slices.Concat(strongestFirst[:1], layer, ordered)
}

func sameText(a, b css.Value) bool { return a.Text == b.Text }

// decide lets the rule's declarations claim the properties that no stronger one has.
func (r *rule) decide(decided map[string]bool, important bool) {
	for _, d := range slices.Backward(r.Style.Declarations) {
		if d.Important != important || d.rejected() {
			continue
		}
		properties := d.Longhands
		if properties == nil {
			properties = []declaration{*d}
		}
		for _, property := range properties {
			if !decided[property.Name] && (!r.inherited || inherits.MatchString(property.Name)) {
				d.wins = true
				decided[property.Name] = !strings.HasPrefix(d.Value, "inherit")
			}
		}
	}
}

func (d *declaration) rejected() bool { return d.ParsedOK != nil && !*d.ParsedOK }

func usedVariables(rules []*rule) map[string]bool {
	values := map[string]string{}
	var unread []string
	for _, r := range rules {
		for _, d := range r.Style.Declarations {
			if d.wins && strings.HasPrefix(d.Name, "--") {
				values[d.Name] = d.Value
			} else if d.wins {
				unread = append(unread, d.Value)
			}
		}
	}
	used := map[string]bool{}
	for i := 0; i < len(unread); i++ {
		for _, match := range variable.FindAllStringSubmatch(unread[i], -1) {
			if name := match[1]; !used[name] {
				used[name] = true
				unread = append(unread, values[name])
			}
		}
	}
	return used
}
