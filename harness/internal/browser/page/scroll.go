package page

import (
	"cmp"
	"context"
	"fmt"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"porthole/harness/internal/browser/cdp"
)

// Scroll brings the selector's element into view or, given a distance, scrolls it or the page by that.
func (p *Page) Scroll(ctx context.Context, out *Outcome, selector string, by *Point) error {
	scroll := func(e Element) (err error) {
		p.host.BeforeInput(Point{-1, -1})
		if by == nil && e.id != 0 {
			out.Said, err = ask[string](ctx, e.doc, "reveal", e.id)
			out.Said = fmt.Sprintf("Scrolled %s into view.", out.Said)
		} else if out.Said, err = ask[string](ctx, e.doc, "scrollBy", e.id, by); err == nil && out.Said == "" {
			err = e.wheel(ctx, out, by)
		}
		if err == nil {
			_, err = ask[any](ctx, e.doc, "nextFrame")
		}
		return err
	}
	out.Quiet = true
	if selector != "" {
		return p.withElement(ctx, selector, func(e Element) error {
			if one, err := ask[found](ctx, e.doc, "check", e.id); err != nil || !one.Visible {
				return cmp.Or(err, notYet("Nothing was done: %s is hidden.", p.withRefs(one.Line)))
			}
			if inner := e.innerDocument(ctx); inner != nil && by != nil {
				e = Element{doc: inner}
			}
			return scroll(e)
		})
	}
	top, err := p.top()
	if err != nil {
		return err
	}
	return scroll(Element{doc: top})
}

// wheel is for what draws its own scrolling, such as a map or a canvas.
func (e Element) wheel(ctx context.Context, out *Outcome, by *Point) error {
	t, err := e.wheelTarget(ctx)
	if err != nil {
		return err
	}
	by = cmp.Or(by, &Point{Y: t.point.Y})
	out.Said, out.Quiet = fmt.Sprintf("Turned the wheel over %s, which has no scroll bar.", t.name), false
	return cdp.Do(ctx, e.doc.page.session, TurnWheel(), Wheel{Type: "mouseWheel", X: t.point.X, Y: t.point.Y, DeltaX: by.X, DeltaY: by.Y})
}

// Wheel is a mouse event of the wheel. cdproto's would leave out a delta of 0, and Chromium wants both.
type Wheel struct {
	Type      string  `json:"type"`
	X         float64 `json:"x"`
	Y         float64 `json:"y"`
	DeltaX    float64 `json:"deltaX"`
	DeltaY    float64 `json:"deltaY"`
	Modifiers int64   `json:"modifiers"`
}

// TurnWheel is the command that takes it.
func TurnWheel() protocol.Command[Wheel, cdp.Empty] {
	return protocol.Command[Wheel, cdp.Empty]{Method: input.CommandDispatchMouseEvent}
}

// wheelTarget is the element, or without one the middle of its document.
func (e Element) wheelTarget(ctx context.Context) (target, error) {
	if e.id != 0 {
		return e.aim(ctx, need{})
	}
	size, err := ask[Point](ctx, e.doc, "view")
	if err != nil {
		return target{}, err
	}
	placed, err := e.doc.placement(ctx)
	return target{name: "the page", point: placed.apply(Point{size.X / 2, size.Y / 2})}, err
}
