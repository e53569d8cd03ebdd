package page

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

// maxValue bounds a value that is written, so that all of it can be read back. The helper returns a little more.
const maxValue = 1 << 20

var numberPattern = regexp.MustCompile(`^\s*([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)?\s*$`)

var errNoField = errors.New("takes no value. Choose an input, a select, an editor or an ARIA widget, or use browser_click.")

// field is a control that holds a value.
type field struct {
	Element                                  `json:"-"`
	ID                                       int
	Kind, Name, Type                         string
	Secret, ReadOnly, Editable, Search, Open bool
}

func (e Element) field(ctx context.Context, expected ...question) (field, error) {
	f, err := askAhead[*field](ctx, e.doc, asking("field", e.id), expected...)
	if err != nil {
		return field{}, err
	}
	if f == nil {
		// An editor or a payment field may be all there is in a frame.
		if inner := e.innerDocument(ctx); inner != nil {
			root, err := Element{doc: inner}.Root(ctx)
			if err != nil {
				return field{}, err
			}
			return root.field(ctx)
		}
		name, _ := e.Describe(ctx)
		return field{}, fmt.Errorf("%s %w", name, errNoField)
	}
	f.Element = Element{doc: e.doc, id: f.ID}
	return *f, nil
}

func (f field) holdsText() bool {
	return f.Kind == "text" || f.Kind == "editor" || f.Kind == "choice" && f.Editable
}

func (f field) held(ctx context.Context) (string, error) {
	return ask[string](ctx, f.doc, "held", f.id)
}

func (f field) show(value string) string {
	if f.Secret {
		return text.Count(utf8.RuneCountInString(value), "character")
	}
	if len(value) > 300 {
		return fmt.Sprintf("%s (%d characters)", text.Quote(value, 300), utf8.RuneCountInString(value))
	}
	return text.Quote(value, 300)
}

func toWrite() need { return need{Enabled: true, Writes: true} }

// entering is what enter will ask if the element is a plain text field.
func (e Element) entering() []question {
	if !e.doc.isTop() || e.at != nil {
		return nil
	}
	e.doc.page.host.BeforeChecks()
	return []question{asking("aim", e.id, toWrite()), asking("focus", e.id, "all")}
}

// enter checks the field as for a click, and gives it the keyboard.
func (f *field) enter(ctx context.Context, caret string) error {
	t, err := f.aim(ctx, toWrite())
	if err != nil {
		return err
	}
	f.Name = t.name
	elsewhere, err := ask[string](ctx, f.doc, "focus", f.id, caret)
	if err == nil && elsewhere != "" {
		return t.blocked("does not take the keyboard, which is on " + elsewhere)
	}
	if err != nil || !f.ReadOnly {
		return err
	}
	// To keep autofill away, some fields are read-only until they have the focus.
	focused, err := f.field(ctx)
	if err == nil && focused.ReadOnly {
		return t.blocked("is read-only")
	}
	return err
}

// selectAll uses the key for an editor, which keeps a selection of its own and learns of changes a frame later.
func (f field) selectAll(ctx context.Context) error {
	if f.Kind != "editor" {
		_, err := ask[string](ctx, f.doc, "focus", f.id, "all")
		return err
	}
	if err := f.doc.page.press(ctx, "Control+a"); err != nil {
		return err
	}
	_, err := ask[any](ctx, f.doc, "nextFrame")
	return err
}

func (f field) clear(ctx context.Context) error {
	held, err := f.held(ctx)
	if err != nil || held == "" {
		return err
	}
	if err := f.selectAll(ctx); err != nil {
		return err
	}
	return f.doc.page.press(ctx, "Backspace")
}

// Fill sets the selector's control to value, and reads it back.
func (p *Page) Fill(ctx context.Context, out *Outcome, selector, value string) error {
	if len(value) > maxValue {
		return fmt.Errorf("browser_fill takes up to %d bytes, not %d. Use browser_upload or browser_evaluate for more.", maxValue, len(value))
	}
	out.Quiet = true
	return p.withElement(ctx, selector, func(e Element) error {
		f, err := e.field(ctx, e.entering()...)
		if err != nil {
			return err
		}
		switch f.Kind {
		case "native":
			return f.fillNative(ctx, out, value)
		case "toggle":
			return f.fillToggle(ctx, out, value)
		case "radio":
			return f.fillRadio(ctx, out, value)
		case "slider":
			return f.fillSlider(ctx, out, value)
		case "segments":
			return f.fillSegments(ctx, out, value)
		case "choice":
			return f.fillChoice(ctx, out, value)
		case "file":
			return fmt.Errorf("%s takes files. Use browser_upload.", f.Name)
		}
		return f.fillText(ctx, out, strings.ReplaceAll(value, "\r\n", "\n"))
	})
}

// replaceText replaces the value in one edit, as pasting does.
func (f field) replaceText(ctx context.Context, value string) error {
	// In a field of one line, a line break would send the form.
	if f.Kind != "editor" && f.Type != "textarea" {
		value = strings.Join(strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' }), " ")
	}
	if value == "" {
		return f.clear(ctx)
	}
	// Chromium inserts text line by line, in a time that grows with the square of their number.
	const fewLines = 30
	if strings.Count(value, "\n") > fewLines {
		return f.paste(ctx, value)
	}
	if f.Kind == "editor" {
		if err := f.selectAll(ctx); err != nil {
			return err
		}
	}
	return cdp.Do(ctx, f.doc.page.session, input.InsertText, input.InsertTextParams{Text: value})
}

func (f field) fillText(ctx context.Context, out *Outcome, value string) error {
	// The field would drop the letters, and its old value with them.
	if f.Type == "number" && !numberPattern.MatchString(value) {
		return fmt.Errorf("%s takes a number like -12.5, not %s.", f.Name, f.show(value))
	}
	if err := f.enter(ctx, "all"); err != nil {
		return err
	}
	out.Said, out.Wrote = fmt.Sprintf("Filled %s.", f.Name), &Written{f, value}
	if err := f.replaceText(ctx, value); err != nil {
		return err
	}
	if f.Kind != "editor" && f.doc.isTop() {
		out.readBack = new(asking("held", f.id))
	}
	out.Check = func(ctx context.Context) error {
		if f.Kind == "editor" {
			out.Wrote = nil // What an editor draws is not all that it holds.
			return f.checkEditor(ctx, out, value)
		}
		held, err := f.held(ctx)
		// Masks that follow keys take nothing else.
		if err == nil && !keeps(held, value) && len(value) <= 100 && !strings.ContainsAny(value, "\n\t") {
			held, err = f.retype(ctx, value, held)
		}
		if err != nil {
			return err
		}
		return f.judge(out, held, value)
	}
	return nil
}

func (f field) retype(ctx context.Context, value, held string) (string, error) {
	// The keys of a value that was only cut short would spill into the next field.
	if held != "" && strings.HasPrefix(value, held) {
		return held, nil
	}
	// A page that has sent the value off, as it does a one-time code, would send it again.
	if f.doc.page.host.Requested() {
		return held, nil
	}
	if elsewhere, err := ask[string](ctx, f.doc, "focus", f.id, "all"); err != nil || elsewhere != "" {
		return held, err
	}
	err := f.clear(ctx)
	if err == nil {
		err = f.doc.page.typeKeys(ctx, value)
	}
	if err == nil {
		err = f.doc.page.host.Settle(ctx)
	}
	if err != nil {
		return "", err
	}
	return f.held(ctx)
}

// judge accepts a value that the field has only formatted, and says so.
func (f field) judge(out *Outcome, held, wanted string) error {
	switch {
	case held == wanted:
	case keeps(held, wanted):
		out.Said = f.nowHolds(held)
	default:
		return f.refused(held)
	}
	return nil
}

func (f field) nowHolds(held string) string {
	return fmt.Sprintf("Filled %s, which now holds %s.", f.Name, f.show(held))
}

func (f field) refused(held string) error {
	return fmt.Errorf("%s did not take the value. It holds %s.", f.Name, f.show(held))
}

// fillNative sets a select, or an input that has a chooser of its own.
func (f field) fillNative(ctx context.Context, out *Outcome, value string) error {
	if err := f.enter(ctx, "keep"); err != nil {
		return err
	}
	if f.Open {
		if err := f.doc.page.press(ctx, "Escape"); err != nil {
			return err
		}
	}
	staged, err := ask[struct{ Key, Value string }](ctx, f.doc, "stage", f.id, value)
	if err != nil {
		return err
	}
	out.Said, out.Wrote = fmt.Sprintf("Set %s to %s.", f.Name, f.show(staged.Value)), &Written{f, staged.Value}
	if staged.Key == "" {
		out.Said = fmt.Sprintf("%s already holds %s.", f.Name, f.show(staged.Value))
		return nil
	}
	err = f.doc.page.press(ctx, staged.Key)
	f.doc.send("commit")
	out.Check = f.expect(staged.Value)
	return err
}

// expect returns the check that the field holds exactly this.
func (f field) expect(wanted string) func(context.Context) error {
	return func(ctx context.Context) error {
		held, err := f.held(ctx)
		if err == nil && held != wanted {
			return fmt.Errorf("%s did not take %s. It holds %s.", f.Name, f.show(wanted), f.show(held))
		}
		return err
	}
}
