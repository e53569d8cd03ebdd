package page

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"porthole/harness/internal/text"
)

// Wait is something to wait for.
type Wait struct {
	Selector, Text string
	Gone           bool
	Timeout        time.Duration
}

// WaitFor returns at the change of the page that shows, or takes away, an element or a text.
func (p *Page) WaitFor(ctx context.Context, w Wait) (string, error) {
	subject, look := "The text "+text.Quote(w.Text, 200), func() (string, error) { return p.showsText(ctx, w.Text) }
	if w.Selector != "" {
		s, err := parseSelector(w.Selector)
		if err != nil {
			return "", err
		}
		subject, look = s.String(), func() (string, error) { return p.showsElement(ctx, s, w) }
	}
	var shown string
	err := p.until(ctx, w.Timeout, func() (err error) {
		shown, err = look()
		switch {
		case err == nil && shown == "" && w.Gone && len(p.documentsWhere((*document).isStuck)) > 0:
			return notYet("%s may still be shown, in a frame that does not answer. browser_reload revives it.", subject)
		case err != nil || (shown == "") == w.Gone:
			return err
		case w.Gone:
			return notYet("%s is still shown after %s.", subject, w.Timeout)
		}
		return notYet("%s did not appear in %s. Call browser_snapshot to see what is there.", subject, w.Timeout)
	})
	if w.Gone {
		return subject + " is gone.", err
	}
	return p.withRefs(fmt.Sprintf("Found %s.", shown)), err
}

func (p *Page) showsText(ctx context.Context, wanted string) (string, error) {
	each, err := everywhere(ctx, p, func(ctx context.Context, d *document) (bool, error) {
		shows, err := survey[bool](ctx, d, asking("shows", wanted))
		return shows && d.isShown(ctx), err
	})
	for _, shown := range each {
		if shown {
			return text.Quote(wanted, 200), nil
		}
	}
	return "", err
}

func (p *Page) showsElement(ctx context.Context, s selector, w Wait) (string, error) {
	m, err := p.search(ctx, s)
	_, absent := errors.AsType[missing](err)
	_, stale := errors.AsType[staleRef](err)
	if absent || stale && w.Gone {
		return "", nil
	}
	for _, match := range m.Matches {
		// A search has looked closely already, but a ref has only been checked for its box.
		if err != nil || !match.Visible || s.query.Kind == "" && !match.element.isShown(ctx) {
			continue
		}
		if w.Text == "" {
			return match.Line, nil
		}
		part, err := match.element.doc.read(ctx, []int{match.ID}, request{Format: Text, Bytes: frameBytes})
		if err == nil && strings.Contains(strings.ToLower(text.Clip(strings.Join(part.Lines, " "), frameBytes)), strings.ToLower(text.Clip(w.Text, frameBytes))) {
			return match.Line, nil
		}
	}
	return "", err
}
