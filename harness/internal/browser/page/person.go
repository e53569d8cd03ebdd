package page

import "context"

// Root returns the root element of the element's own document.
func (e Element) Root(ctx context.Context) (Element, error) {
	id, err := ask[int](ctx, e.doc, "root")
	return Element{doc: e.doc, id: id}, err
}
