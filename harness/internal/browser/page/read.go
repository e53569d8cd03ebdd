package page

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"

	"porthole/harness/internal/text"
)

// Format is a way to read a page.
type Format string

// The formats. Snapshot and Links count offsets in lines, Text and HTML in characters.
const (
	Snapshot Format = "snapshot"
	Text     Format = "text"
	HTML     Format = "html"
	Links    Format = "links"
)

// frameBytes is how much of a frame is set into the page around it. Reading the frame's own ref gives the rest.
const frameBytes = 100_000

// Part is as much of a reading as fits.
type Part struct {
	Lines       []string
	Total, Next int
	Title       string // The document's.
}

type request struct {
	Format Format                        `json:"format"`
	Offset int                           `json:"offset"`
	Bytes  int                           `json:"bytes"`
	Frames map[protocol.FrameID][]string `json:"frames"`
}

// Read returns up to bytes of the page, or of the selector's element, from offset on.
func (p *Page) Read(ctx context.Context, format Format, selector string, offset, bytes int) (part Part, err error) {
	r := request{Format: format, Offset: offset, Bytes: bytes}
	if selector == "" {
		err = p.until(ctx, Patience, func() error {
			top, err := p.top()
			if err == nil {
				part, err = top.read(ctx, nil, r)
			}
			return err
		})
	} else {
		err = p.withElement(ctx, selector, func(e Element) (err error) {
			if inner := e.innerDocument(ctx); inner != nil {
				part, err = inner.read(ctx, nil, r)
			} else {
				part, err = e.doc.read(ctx, []int{e.id}, r)
			}
			return err
		})
	}
	if format == Snapshot {
		for i, line := range part.Lines {
			part.Lines[i] = p.withRefs(line)
		}
	}
	return part, err
}

// innerDocument returns the document in an iframe element, or nil.
func (e Element) innerDocument(ctx context.Context) *document {
	for _, child := range e.doc.children() {
		if _, err := e.doc.ownerOf(ctx, child); err != nil {
			continue
		}
		if one, err := ask[found](ctx, e.doc, "check", e.id); err == nil && one.Frame == child.frame.id {
			return child
		}
	}
	return nil
}

func (d *document) read(ctx context.Context, elements []int, r request) (Part, error) {
	var children []*document
	if r.Format != HTML {
		children = d.children()
	}
	parts, errs := inEach(ctx, children, func(ctx context.Context, child *document) (Part, error) {
		return child.read(ctx, nil, request{Format: r.Format, Bytes: frameBytes})
	})
	if len(children) > 0 {
		r.Frames = map[protocol.FrameID][]string{}
	}
	for i, child := range children {
		lines := parts[i].Lines
		switch {
		case r.Format == Links:
		case errors.Is(errs[i], errStuck):
			lines = []string{"(This frame does not answer.)"}
		case errs[i] != nil:
			lines = []string{"(This frame is loading.)"}
		case parts[i].Next < parts[i].Total:
			lines = append(lines, "(This frame has more; give its iframe as the selector.)")
		}
		if _, err := d.ownerOf(ctx, child); err == nil && lines != nil {
			r.Frames[child.frame.id] = lines
		}
	}
	return survey[Part](ctx, d, readQuestion(elements, r))
}

func readQuestion(elements []int, r request) question { return asking("read", elements, r) }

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
