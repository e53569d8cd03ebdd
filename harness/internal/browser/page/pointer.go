package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/input"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

// Click says how to click. Its zero value is one click of the left button.
type Click struct {
	Button    string
	Count     int
	Modifiers []string
}

type mouse struct {
	button    input.MouseButton
	held      int64 // The button as a bit of the DOM's `buttons`.
	count     int
	modifiers int64
	verb      string
}

func leftClick() mouse { return mouse{button: "left", held: 1, count: 1, verb: "Clicked"} }

func (c Click) parse() (mouse, error) {
	m := leftClick()
	switch button := strings.ToLower(strings.TrimSpace(c.Button)); button {
	case "", "left":
	case "right":
		m.button, m.held, m.verb = "right", 2, "Right-clicked"
	case "middle":
		m.button, m.held, m.verb = "middle", 4, "Middle-clicked"
	default:
		return m, fmt.Errorf("There is no button %s. Use left, right or middle.", text.Quote(button, 40))
	}
	if m.count = cmp.Or(c.Count, 1); m.count < 1 || m.count > 3 {
		return m, errors.New("count is 1, 2 for a double click, or 3 for a triple click.")
	}
	if m.count > 1 && m.button == "left" {
		m.verb = []string{"Double-clicked", "Triple-clicked"}[m.count-2]
	}
	for _, name := range c.Modifiers {
		modifier, err := modifierNamed(name)
		if err != nil {
			return m, err
		}
		m.modifiers |= modifier.bit
	}
	return m, nil
}

type ack = cdp.Reply[cdp.Empty]

func (p *Page) sendMouse(kind input.DispatchMouseEventType, at Point, m mouse, held int64, count int) ack {
	return cdp.Send(p.session, input.DispatchMouseEvent, input.DispatchMouseEventParams{
		Type: kind, X: at.X, Y: at.Y, Button: m.button, Buttons: held, ClickCount: int64(count), Modifiers: m.modifiers,
		Force: 0.5 * float64(min(held, 1)),
	})
}

// delivered waits until the page has handled the input.
func delivered(ctx context.Context, acks ...ack) error {
	for _, a := range acks {
		if _, err := a.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// moveOnto moves the pointer and checks that the element saw it.
func (t target) moveOnto(ctx context.Context) error {
	if err := delivered(ctx, t.doc.page.sendMouse("mouseMoved", t.point, mouse{}, 0, 0)); err != nil {
		return err
	}
	reached, err := ask[bool](ctx, t.doc, "reached")
	if err == nil && !reached {
		return t.blocked("moves away from the pointer")
	}
	return err
}

type verdict struct {
	Pressed, Clicked, Dropped, Moved bool
	Blind                            bool // The frame runs no listeners, not even the helper's.
	StrayedTo, ThenHit               string
}

// click presses the element. A press that would land elsewhere is stopped, and is an obstacle.
func (e Element) click(ctx context.Context, m mouse, out *Outcome) error {
	t, err := e.aim(ctx, need{Enabled: true, Guarded: true})
	if err != nil {
		return err
	}
	defer func() { t.disarm() }()
	p := e.doc.page
	// Chromium routes input to frames by where they were last drawn.
	if !e.doc.isTop() {
		if err := t.moveOnto(ctx); err != nil {
			return err
		}
	}
	out.Said = fmt.Sprintf("%s %s.", m.verb, t.name)
	// Sent back to back, the move does not wait for a frame.
	acks := []ack{p.sendMouse("mouseMoved", t.point, mouse{modifiers: m.modifiers}, 0, 0)}
	for count := 1; count <= m.count; count++ {
		acks = append(acks, p.sendMouse("mousePressed", t.point, m, m.held, count), p.sendMouse("mouseReleased", t.point, m, 0, count))
	}
	if err := delivered(ctx, acks...); err != nil {
		return err
	}
	t.armed = t.armed[1:] // Taking its verdict disarms the element's own document.
	v, err := ask[verdict](ctx, e.doc, "verdict")
	switch {
	case errors.Is(err, Navigated):
		return nil
	case err != nil:
		return err
	case v.ThenHit != "":
		out.Said = fmt.Sprintf("Clicked %s, which then made way: the next press landed on %s.", t.name, v.ThenHit)
	case v.Blind || v.Clicked:
	case v.Moved:
		out.Said = ""
		return fmt.Errorf("%s was pressed, but moved before the release, so it got no click. Click it again if that is still wanted.", t.name)
	case v.Pressed:
		out.Said = fmt.Sprintf("Pressed %s, which moved or was covered before the release, so it got no click event.", t.name)
	case v.StrayedTo != "":
		out.Said = ""
		return t.blocked("gives way to " + v.StrayedTo + " when the pointer arrives")
	default:
		out.Said = ""
		return fmt.Errorf("The press did not reach %s: the page changed under the pointer. Call browser_snapshot to see its state.", t.name)
	}
	return nil
}

// Click clicks the selector's element.
func (p *Page) Click(ctx context.Context, out *Outcome, selector string, how Click) error {
	m, err := how.parse()
	if err != nil {
		return err
	}
	return p.withElement(ctx, selector, func(e Element) error {
		p.noteClick(e, selector)
		return e.click(ctx, m, out)
	})
}

// Hover moves the pointer onto the selector's element.
func (p *Page) Hover(ctx context.Context, out *Outcome, selector string) error {
	return p.withElement(ctx, selector, func(e Element) error {
		t, err := e.aim(ctx, need{Guarded: true})
		if err != nil {
			return err
		}
		defer t.disarm()
		out.Said = fmt.Sprintf("Hovering over %s.", t.name)
		return t.moveOnto(ctx)
	})
}
