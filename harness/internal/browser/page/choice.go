package page

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"porthole/harness/internal/text"
)

// optionsLimit is how long a list that is still empty may take, as when it is debounced for longer than a timer is watched.
const optionsLimit = 1500 * time.Millisecond

// offer is what an open combobox or a listbox shows.
type offer struct {
	Open, Selected bool
	ID             int // The matching option.
	Label          string
	Labels         []string
}

// fillChoice picks an option of an ARIA combobox or listbox as a person would: open, type, click.
func (f field) fillChoice(ctx context.Context, out *Outcome, value string) error {
	if f.Editable && (value == "" || f.Search) {
		return f.fillText(ctx, out, value)
	}
	var unfiltered offer
	err := f.open(ctx, value, &unfiltered)
	offered := unfiltered
	if err == nil && offered.ID == 0 && f.Editable {
		offered, err = f.filter(ctx, value)
	}
	if err != nil {
		return err
	}
	if offered.ID == 0 {
		return f.noSuchOption(ctx, value, offered.Labels, unfiltered.Labels)
	}
	out.Said = fmt.Sprintf("Chose %s in %s.", text.Quote(offered.Label, 100), f.Name)
	out.Check = func(ctx context.Context) error {
		shown, err := ask[bool](ctx, f.doc, "showsChoice", f.id, offered.Label)
		if err == nil && !shown {
			held, _ := f.held(ctx)
			return fmt.Errorf("The option %s was clicked, but %s shows %s.", text.Quote(offered.Label, 100), f.Name, f.show(held))
		}
		return err
	}
	if offered.Selected {
		// A second click would take it out of a multiple choice.
		if many, err := ask[bool](ctx, f.doc, "takesMany", offered.ID); err != nil || many {
			return errors.Join(err, f.close(ctx))
		}
	}
	return Element{doc: f.doc, id: offered.ID}.click(ctx, leftClick(), new(Outcome))
}

func (f field) look(ctx context.Context, value string, typed bool) (offer, error) {
	return survey[offer](ctx, f.doc, asking("offer", f.id, value, typed))
}

// awaitOptions waits for the work that was just started, and then up to limit for wanted.
func (f field) awaitOptions(ctx context.Context, value string, typed bool, limit time.Duration, wanted func(offer) bool) (offered offer, err error) {
	// Most lists are there at once.
	if offered, err = f.look(ctx, value, false); err != nil || offered.ID != 0 {
		return offered, err
	}
	if err := f.doc.page.host.Settle(ctx); err != nil {
		return offered, err
	}
	const none = obstacle("no options")
	err = f.doc.page.until(ctx, limit, func() (err error) {
		if offered, err = f.look(ctx, value, typed); err == nil && !wanted(offered) {
			return none
		}
		return err
	})
	if errors.Is(err, none) {
		err = nil
	}
	return offered, err
}

func (f field) open(ctx context.Context, value string, offered *offer) (err error) {
	if *offered, err = f.look(ctx, value, false); err != nil || offered.Open {
		return err
	}
	if err := f.click(ctx, leftClick(), new(Outcome)); err != nil {
		return err
	}
	if f.Editable {
		*offered, err = f.look(ctx, value, false)
		return err
	}
	listed := func(o offer) bool { return len(o.Labels) > 0 }
	if *offered, err = f.awaitOptions(ctx, value, false, 0, listed); err != nil || listed(*offered) {
		return err
	}
	if !offered.Open {
		if err := f.doc.page.press(ctx, "ArrowDown"); err != nil {
			return err
		}
	}
	*offered, err = f.awaitOptions(ctx, value, false, optionsLimit, listed)
	return err
}

func (f field) filter(ctx context.Context, value string) (offer, error) {
	if err := f.enter(ctx, "all"); err != nil {
		return offer{}, err
	}
	// Some lists follow keys rather than the value, so the last character is a key.
	typed := []rune(value)
	err := f.replaceText(ctx, string(typed[:len(typed)-1]))
	if err == nil {
		err = f.doc.page.typeKeys(ctx, text.Clip(string(typed[len(typed)-1:]), 4))
	}
	if err != nil {
		return offer{}, err
	}
	return f.awaitOptions(ctx, value, true, optionsLimit, func(o offer) bool { return o.ID != 0 })
}

// close presses Escape only while the list is open, since it would otherwise close a dialog around it.
func (f field) close(ctx context.Context) error {
	var expanded bool
	if err := f.Call(ctx, "function(){return !!this.closest('[aria-expanded=true]')}", &expanded); err != nil || !expanded {
		return err
	}
	return f.doc.page.press(ctx, "Escape")
}

func (f field) noSuchOption(ctx context.Context, value string, labels, unfiltered []string) error {
	var advice string
	if f.Editable {
		advice = " For free text, use browser_type."
		if err := f.clear(ctx); err != nil {
			return err
		}
		if len(labels) == 0 {
			all, _ := f.awaitOptions(ctx, value, false, 0, func(offer) bool { return true })
			labels = all.Labels
		}
	}
	if len(labels) == 0 {
		labels = unfiltered
	}
	if strings.Contains(value, ",") {
		advice += " To choose several, fill it once for each."
	}
	_ = f.close(ctx) // The missing option is the error to report.
	known := "It offers none."
	if len(labels) > 0 {
		const most = 60
		quoted := make([]string, min(len(labels), most))
		for i := range quoted {
			quoted[i] = text.Quote(labels[i], 60)
		}
		known = "Its options are " + strings.Join(quoted, ",") + "."
		if len(labels) > most {
			known += fmt.Sprintf(" There are %d more.", len(labels)-most)
		}
	}
	return fmt.Errorf("%s has no option %s. %s%s", f.Name, text.Quote(value, 100), known, advice)
}
