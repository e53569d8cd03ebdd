package view

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/findinpage"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
)

// unknownCommand is the code of the error for a command that this Chromium lacks.
const unknownCommand = -32601

// find searches the tab. Chromium 150 offers no search over CDP, so there the match is selected by a script.
func find(ctx context.Context, tab *browser.Tab, search api.Find) (matches int, err error) {
	err = highlight(ctx, tab.Session(), search)
	refusal, refused := errors.AsType[*cdproto.Error](err)
	lacking := refused && refusal.Code == unknownCommand
	if err != nil && !lacking {
		return 0, err
	}
	if search.Query == "" {
		return 0, nil
	}
	root, err := tab.Page().Root(ctx)
	if err != nil {
		return 0, err
	}
	if lacking {
		if _, err := run[bool](ctx, root, "selectMatch", search.Query, search.Step); err != nil {
			return 0, err
		}
	}
	return run[int](ctx, root, "countMatches", search.Query)
}

// highlight uses Chromium's own search, which highlights and scrolls but does not tell its count.
func highlight(ctx context.Context, session *cdp.Session, search api.Find) error {
	switch {
	case search.Query == "":
		return cdp.Do(ctx, session, findinpage.Stop, cdp.Empty{})
	case search.Step > 0:
		return cdp.Do(ctx, session, findinpage.FindNext, cdp.Empty{})
	case search.Step < 0:
		return cdp.Do(ctx, session, findinpage.FindPrev, cdp.Empty{})
	}
	return cdp.Do(ctx, session, findinpage.FindFirst, findinpage.FindFirstParams{Query: search.Query})
}
