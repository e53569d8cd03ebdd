package page

import (
	"context"
	"fmt"
	"slices"
)

// Outcome is what an action has to say. It is filled in before the input is sent,
// so that it stands when a dialog interrupts the action.
type Outcome struct {
	Said string
	// Unfinished says how far the input has got, for as long as more of it is to come.
	Unfinished string
	// Quiet means that a page which does not change is no news.
	Quiet bool
	// Check reads the result back once the page has settled, and may reword Said.
	Check func(context.Context) error
	// Wrote is the value that the action has put in a field, if it has.
	Wrote *Written

	// readBack is the only question that Check asks of the main document, when all is well.
	readBack *question
}

// Written is a value that the agent has been told a field holds.
type Written struct {
	field field
	value string
}

// Recheck words the values that their fields no longer hold, and returns the rest.
// A field's last value is the one that counts, and one that has left the page is forgotten.
func Recheck(ctx context.Context, all []Written) (lost []string, kept []Written) {
	asked := make([]posed, len(all))
	for i, w := range all {
		asked[i] = w.field.doc.send("held", w.field.id)
	}
	for i, w := range all {
		answers, err := asked[i].answers(ctx)
		if err != nil || slices.ContainsFunc(all[i+1:], func(later Written) bool { return later.field.Element == w.field.Element }) {
			continue
		}
		switch held, err := valueOf[string](w.field.doc, answers[0]); {
		case err != nil:
		case held == w.value || keeps(held, w.value):
			kept = append(kept, w)
		default:
			lost = append(lost, fmt.Sprintf("The page has changed %s since, to %s.", w.field.Name, w.field.show(held)))
		}
	}
	return lost, kept
}
