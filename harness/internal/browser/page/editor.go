package page

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// checkEditor reads a rich or code editor back. One that has indented or completed the text is given it again as a paste.
func (f field) checkEditor(ctx context.Context, out *Outcome, wanted string) error {
	held, err := f.editorText(ctx, wanted)
	if err == nil && !sameLines(held, wanted) && wanted != "" {
		if err = f.paste(ctx, wanted); err == nil {
			held, err = f.editorText(ctx, wanted)
		}
	}
	switch {
	case err != nil || sameLines(held, wanted):
		return err
	case slices.Equal(strings.Fields(held), strings.Fields(wanted)):
		out.Said = f.nowHolds(held)
		return nil
	}
	return f.refused(held)
}

// editorText trusts what is drawn only if that is right. A code editor draws line numbers, and only the lines in view.
func (f field) editorText(ctx context.Context, wanted string) (string, error) {
	drawn, err := f.held(ctx)
	if err != nil || sameLines(drawn, wanted) {
		return drawn, err
	}
	copied, err := f.copyAll(ctx, nil)
	if err == nil {
		err = f.doc.page.press(ctx, "Control+End")
	}
	if err != nil || copied == nil {
		return drawn, err
	}
	return *copied, nil
}

// copyAll selects the editor's text and returns what it copies. Given a substitute, the clipboard gets that instead.
func (f field) copyAll(ctx context.Context, substitute *string) (*string, error) {
	elsewhere, err := ask[string](ctx, f.doc, "focus", f.id, "keep")
	if err == nil && elsewhere != "" {
		err = fmt.Errorf("%s lost the keyboard to %s before it could be read back.", f.Name, elsewhere)
	}
	if err == nil {
		err = f.selectAll(ctx)
	}
	if err != nil {
		return nil, err
	}
	defer f.doc.send("takeCopy") // Keys must get through again, even after a cancelled call.
	if _, err := ask[any](ctx, f.doc, "awaitCopy", substitute); err != nil {
		return nil, err
	}
	if err := f.doc.page.press(ctx, "Control+c"); err != nil {
		return nil, err
	}
	return ask[*string](ctx, f.doc, "takeCopy")
}

func (f field) paste(ctx context.Context, value string) error {
	if _, err := f.copyAll(ctx, &value); err != nil {
		return err
	}
	if err := f.doc.page.press(ctx, "Control+v"); err != nil {
		return err
	}
	return f.doc.page.host.Settle(ctx)
}
