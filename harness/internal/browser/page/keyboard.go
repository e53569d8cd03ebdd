package page

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

// maxTyped keeps key-by-key typing well inside a call's time.
const maxTyped = 5000

func (p *Page) sendKey(kind input.DispatchKeyEventType, key kb.Key, modifiers int64) ack {
	event := input.DispatchKeyEventParams{Type: kind, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: modifiers}
	if kind == "keyDown" && modifiers&^shift == 0 {
		event.Text, event.UnmodifiedText = key.Text, key.Unmodified
	}
	// The browser runs on Linux, where the Mac's editing shortcuts mean nothing by themselves.
	if kind == "keyDown" && modifiers == meta {
		if command := map[string]string{"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo"}[key.Key]; command != "" {
			event.Commands = []string{command}
		}
	}
	return cdp.Send(p.session, input.DispatchKeyEvent, event)
}

func (p *Page) sendChord(c chord) (acks []ack) {
	var held int64
	for _, m := range c.modifiers {
		held |= m.bit
		acks = append(acks, p.sendKey("keyDown", m.key, held))
	}
	acks = append(acks, p.sendKey("keyDown", c.key, c.bits()), p.sendKey("keyUp", c.key, c.bits()))
	for _, m := range slices.Backward(c.modifiers) {
		held &^= m.bit
		acks = append(acks, p.sendKey("keyUp", m.key, held))
	}
	return acks
}

func (p *Page) press(ctx context.Context, key string) error {
	return delivered(ctx, p.sendChord(mustChord(key))...)
}

// typeKeys waits for each key, since a page may move the caret or the focus in between.
func (p *Page) typeKeys(ctx context.Context, typed string) error {
	for _, r := range strings.ReplaceAll(typed, "\r\n", "\n") {
		if err := delivered(ctx, p.sendChord(chord{key: keyFor(r)})...); err != nil {
			return err
		}
	}
	return nil
}

// PressKey presses a key, with modifiers, wherever the focus is.
func (p *Page) PressKey(ctx context.Context, out *Outcome, key string) error {
	c, err := parseChord(key)
	if err != nil {
		return err
	}
	before, err := p.focused(ctx)
	if err != nil {
		return err
	}
	p.host.BeforeInput(Point{-1, -1})
	out.Said = fmt.Sprintf("Pressed %s.", text.Clip(strings.Replace(key, " ", "Space", max(2-len(key), 0)), 60))
	out.Check = func(ctx context.Context) error {
		after, err := p.focused(ctx)
		if after != nil && (before == nil || before.element != after.element) {
			out.Said, out.Quiet = out.Said+" The focus is on "+p.withRefs(after.Line)+".", true
		}
		return err
	}
	return delivered(ctx, p.sendChord(c)...)
}

// Typing is text to type, and what to do around it.
type Typing struct {
	Text          string
	Clear, Submit bool
}

// Type types into the selector's element, key by key.
func (p *Page) Type(ctx context.Context, out *Outcome, selector string, typing Typing) error {
	if utf8.RuneCountInString(typing.Text) > maxTyped {
		return fmt.Errorf("browser_type takes up to %d characters. Use browser_fill for more.", maxTyped)
	}
	caret := "end"
	if typing.Clear {
		caret = "all"
	}
	var f field
	err := p.withElement(ctx, selector, func(e Element) (err error) {
		if f, err = e.field(ctx); errors.Is(err, errNoField) {
			f, err = field{Element: e}, nil // A canvas or a grid may take keys too.
		}
		if err == nil {
			err = f.enter(ctx, caret)
		}
		return err
	})
	if err != nil {
		return err
	}
	out.Said, out.Quiet = fmt.Sprintf("Typed into %s.", f.Name), f.holdsText() && !typing.Submit
	before, err := f.typeAll(ctx, out, typing)
	if err != nil {
		return err
	}
	readBack := func(ctx context.Context) error { return f.checkTyped(ctx, out, before, typing) }
	if !typing.Submit {
		out.Check = readBack
		return nil
	}
	if err := readBack(ctx); err != nil && !isObstacle(err) {
		return fmt.Errorf("%w Enter was not pressed.", err)
	}
	if out.Unfinished = ""; f.doc.isLeft() {
		out.Said += " Enter was not pressed, since the page had begun to navigate."
		return nil
	}
	out.Said += " Pressed Enter."
	return p.press(ctx, "Enter")
}

// typeAll returns what the field held before the first key.
func (f field) typeAll(ctx context.Context, out *Outcome, typing Typing) (before string, err error) {
	keys := []rune(strings.ReplaceAll(typing.Text, "\r\n", "\n"))
	reach := func(sent int) {
		out.Unfinished = ""
		if sent < len(keys) || typing.Submit {
			out.Unfinished = fmt.Sprintf("Typing into %s stopped after %d of %d characters.", f.Name, sent, len(keys))
		}
		if typing.Submit {
			out.Unfinished += " Enter was not pressed."
		}
	}
	if reach(0); typing.Clear {
		err = f.clear(ctx)
	}
	if err == nil {
		before, err = f.held(ctx)
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		if f.doc.isLeft() {
			return before, fmt.Errorf("%s The page has begun to navigate.", out.Unfinished)
		}
		reach(i + 1)
		err = f.doc.page.typeKeys(ctx, string(keys[i]))
	}
	return before, err
}

func (f field) checkTyped(ctx context.Context, out *Outcome, before string, typing Typing) error {
	if f.Kind == "" {
		return nil
	}
	held, err := f.held(ctx)
	if err != nil || held == typing.Text && (before == "" || typing.Clear) {
		return err
	}
	out.Said = fmt.Sprintf("Typed into %s, which now holds %s.", f.Name, f.show(held))
	// A date or a select makes what it will of the keys.
	if !f.holdsText() {
		out.Quiet = !typing.Submit
		return nil
	}
	taken := typing.Text == "" || held != before && strings.Contains(essence(held), essence(typing.Text))
	// Keys such as Enter and Tab act rather than type.
	if taken || strings.ContainsAny(typing.Text, "\r\n\t") {
		return nil
	}
	focus, err := f.doc.page.focused(ctx)
	switch {
	case err != nil || focus == nil:
		return err
	case focus.element == f.Element:
		return fmt.Errorf("%s did not take all that was typed. It holds %s.", f.Name, f.show(held))
	}
	// A code field passes each key on to the next box, and may end on its button.
	moved := "The page moved the focus to " + f.doc.page.withRefs(focus.Line) + " during the typing."
	if next, _ := focus.element.field(ctx); !next.holdsText() && utf8.RuneCountInString(held) > 1 {
		return fmt.Errorf("%s holds only %s. %s", f.Name, f.show(held), moved)
	}
	out.Said += " " + moved
	return nil
}
