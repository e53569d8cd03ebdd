package page

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
)

// found is an element as the helper describes it.
type found struct {
	ID      int
	Line    string
	Rank    int
	Visible bool
	Frame   protocol.FrameID // The frame that it holds.

	element Element
}

type matches struct {
	Matches []found `json:"best"`
	Total   int
}

func (m matches) order() int {
	if m.Matches[0].Visible {
		return m.Matches[0].Rank
	}
	return 100 + m.Matches[0].Rank
}

// search returns the best matches in all frames: the visible ones if there are any.
func (p *Page) search(ctx context.Context, s selector) (matches, error) {
	if s.query.Kind == "" || s.point != nil {
		one, err := p.pinpoint(ctx, s)
		return matches{[]found{one}, 1}, err
	}
	// A large page is searched for new shadow roots only when the quick look finds nothing.
	for _, thorough := range []bool{false, true} {
		each, err := everywhere(ctx, p, func(ctx context.Context, d *document) (matches, error) {
			m, err := survey[matches](ctx, d, asking("find", s.query, thorough))
			shown := len(m.Matches) > 0 && m.Matches[0].Visible && d.isShown(ctx)
			for i := range m.Matches {
				m.Matches[i].Visible = shown
				m.Matches[i].element = Element{doc: d, id: m.Matches[i].ID}
			}
			return m, err
		})
		if err != nil {
			return matches{}, err
		}
		if best := bestOf(each); best.Total > 0 {
			return best, nil
		}
	}
	return matches{}, missing{s}
}

// missing is the obstacle of a selector that matches nothing.
type missing struct{ selector selector }

func (m missing) Error() string {
	return fmt.Sprintf("Nothing matches %s. Call browser_snapshot to see what is there.", m.selector)
}

func (m missing) Unwrap() error { return obstacle("") }

func bestOf(each []matches) (best matches) {
	for _, m := range each {
		switch {
		case len(m.Matches) == 0:
		case len(best.Matches) == 0 || m.order() < best.order():
			best = m
		case m.order() == best.order():
			best = matches{slices.Concat(best.Matches, m.Matches), best.Total + m.Total}
		}
	}
	return best
}

func (p *Page) pinpoint(ctx context.Context, s selector) (found, error) {
	if s.point != nil {
		return p.at(ctx, *s.point)
	}
	e, err := p.byRef(s.ref)
	if err != nil {
		return found{}, err
	}
	one, err := ask[found](ctx, e.doc, "check", e.id)
	if errors.Is(err, errRemoved) {
		err = staleRef(s.ref)
	}
	one.element = e
	return one, err
}

// descend asks the main document for an element, and then the frame that the element holds, and so on.
func (p *Page) descend(ctx context.Context, look func(*document) (*found, error)) (*found, error) {
	d, err := p.top()
	for err == nil {
		children := d.children()
		for _, child := range children {
			_, _ = d.ownerOf(ctx, child) // A frame that is going cannot be the one.
		}
		var one *found
		if one, err = look(d); one == nil || err != nil {
			break
		}
		one.element.doc, one.element.id = d, one.ID
		inner := slices.IndexFunc(children, func(child *document) bool { return child.frame.id == one.Frame })
		if inner < 0 {
			return one, nil
		}
		d = children[inner]
	}
	return nil, err
}

func (p *Page) at(ctx context.Context, point Point) (found, error) {
	one, err := p.descend(ctx, func(d *document) (*found, error) {
		placed, err := d.placement(ctx)
		if err != nil {
			return nil, err
		}
		local := placed.inverse().apply(point)
		one, err := survey[*found](ctx, d, asking("at", local))
		if one != nil {
			one.Visible, one.element.at = true, &local
		}
		return one, err
	})
	if one == nil && err == nil {
		err = fmt.Errorf("xy=%g,%g is outside the view. Scroll first, or use a ref from browser_snapshot.", point.X, point.Y)
	}
	if err != nil {
		return found{}, err
	}
	return *one, nil
}

// one returns the only element that a selector means.
func (p *Page) one(ctx context.Context, s selector) (found, error) {
	m, err := p.search(ctx, s)
	switch {
	case err != nil:
		return found{}, err
	case m.Total == 1:
		return m.Matches[0], nil
	case !m.Matches[0].Visible:
		return found{}, notYet("%s matches %d elements, and all are hidden.", s, m.Total)
	}
	return found{}, p.ambiguous(s, m)
}

func (p *Page) ambiguous(s selector, m matches) error {
	lines := []string{fmt.Sprintf("%s matches %d elements. Use the ref of one:", s, m.Total)}
	for _, match := range m.Matches[:min(len(m.Matches), 8)] {
		lines = append(lines, match.Line)
	}
	if rest := m.Total - len(lines) + 1; rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	return errors.New(p.withRefs(strings.Join(lines, "\n")))
}

// withElement waits for the selector's element and runs work on it, anew while there is an obstacle.
func (p *Page) withElement(ctx context.Context, source string, work func(Element) error) error {
	s, err := parseSelector(source)
	if err != nil {
		return err
	}
	return p.until(ctx, Patience, func() error {
		if s.ref != 0 {
			return p.withRef(s.ref, work)
		}
		one, err := p.one(ctx, s)
		if err != nil {
			return err
		}
		return work(one.element)
	})
}

// withRef does not ask first whether the element is still there: the work finds that out.
func (p *Page) withRef(ref int, work func(Element) error) error {
	e, err := p.byRef(ref)
	if err == nil {
		err = work(e)
	}
	if errors.Is(err, errRemoved) {
		return staleRef(ref)
	}
	return err
}

// Find waits for the only element that a selector means, shown or not.
func (p *Page) Find(ctx context.Context, selector string) (element Element, err error) {
	err = p.withElement(ctx, selector, func(e Element) error {
		element = e
		_, err := ask[found](ctx, e.doc, "check", e.id)
		return err
	})
	return element, err
}

// ElementAt returns the element under a point of the view, through frames and shadow roots.
func (p *Page) ElementAt(ctx context.Context, point Point) (Element, error) {
	one, err := p.at(ctx, point)
	return one.element, err
}

func (p *Page) focused(ctx context.Context) (*found, error) {
	return p.descend(ctx, func(d *document) (*found, error) { return survey[*found](ctx, d, asking("focused")) })
}

// Focused returns the element that has the keyboard, if any has.
func (p *Page) Focused(ctx context.Context) (Element, bool, error) {
	one, err := p.focused(ctx)
	if one == nil {
		return Element{}, false, err
	}
	return one.element, true, nil
}

// Root returns the main document's root element.
func (p *Page) Root(ctx context.Context) (Element, error) {
	d, err := p.top()
	if err != nil {
		return Element{}, err
	}
	return Element{doc: d}.Root(ctx)
}
