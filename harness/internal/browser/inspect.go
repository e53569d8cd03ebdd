package browser

import (
	"context"

	"porthole/harness/internal/browser/styles"
)

// Inspect says why the selector's element looks as it does.
func (t *Tab) Inspect(ctx context.Context, selector string) (string, error) {
	element, err := t.page.Find(ctx, selector)
	if err != nil {
		return "", err
	}
	report, err := element.Inspect(ctx)
	if err != nil {
		return "", err
	}
	session, object, release, err := element.Handle(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	rules, err := styles.Explain(ctx, session, t.log, object)
	if len(rules) == 0 {
		return report + "\nNone of the author's CSS rules applies.", err
	}
	return joinLines(append([]string{report, "Winning rules, strongest first:"}, rules...)), err
}
