package page

import (
	"context"
	"errors"

	protocol "github.com/chromedp/cdproto/cdp"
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

// note is a line of Porthole's own. Among links it is one with no address.
func (f Format) note(words string) string {
	if f == Links {
		return `{"text":"` + words + `","href":""}`
	}
	return words
}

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
		case errors.Is(errs[i], errStuck):
			lines = []string{r.Format.note("(This frame does not answer.)")}
		case errs[i] != nil:
			lines = []string{r.Format.note("(This frame is loading.)")}
		case parts[i].Next < parts[i].Total:
			lines = append(lines, r.Format.note("(This frame has more; give its iframe as the selector.)"))
		}
		if _, err := d.ownerOf(ctx, child); err == nil && lines != nil {
			r.Frames[child.frame.id] = lines
		}
	}
	return survey[Part](ctx, d, readQuestion(elements, r))
}

func readQuestion(elements []int, r request) question { return asking("read", elements, r) }
