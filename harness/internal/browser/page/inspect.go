package page

import "context"

// Inspect words the element's box beside its siblings', what hides or cuts it, and its contrast.
func (e Element) Inspect(ctx context.Context) (string, error) {
	report, err := ask[string](ctx, e.doc, "inspect", e.id)
	return e.doc.page.withRefs(report), err
}
