package page

import (
	"context"

	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
)

// changeBytes bounds the account of what changed in one document.
const changeBytes = 1500

// Changes is how the page differs from what the agent last saw.
type Changes struct {
	Lines []string
	// Mutated is set when the DOM changed, even if no text or control did.
	Mutated bool
}

// Pulse is the work that a page has started since it was last asked.
type Pulse struct {
	Timers    bool
	Animating bool
	Download  bool // A link with the download attribute was followed.
	Blank     bool // A new page shows no text.
}

// Begin puts what the page does next down to an action, and does not wait.
// The function that it returns gives what had changed unseen until then.
func (p *Page) Begin() (unseen func(context.Context) Changes) {
	docs, _ := p.all() // A page between two documents has nothing to tell.
	replies := map[*document]cdp.Reply[runtime.CallFunctionOnResult]{}
	for _, d := range docs {
		replies[d] = d.send("begin", changeBytes/3)
	}
	return func(ctx context.Context) Changes {
		var each [][]Changes
		for _, d := range docs {
			if !isClosed(replies[d].Done()) {
				continue // It is stuck.
			}
			if a, err := receive[Changes](ctx, d, replies[d]); err == nil {
				each = append(each, []Changes{a.Value})
			}
		}
		return p.merge(each)
	}
}

// Changes returns what has changed since Begin.
func (p *Page) Changes(ctx context.Context) (Changes, error) {
	each, err := everywhere(ctx, p, func(ctx context.Context, d *document) ([]Changes, error) {
		return surveyRounds[Changes](ctx, d, "changes", changeBytes, true)
	})
	return p.merge(each), err
}

func (p *Page) merge(each [][]Changes) (all Changes) {
	size := 0
	for _, rounds := range each {
		for _, c := range rounds {
			all.Mutated = all.Mutated || c.Mutated
			for _, line := range c.Lines {
				if size += len(line); size > 2*changeBytes {
					all.Lines = append(all.Lines, "(More has changed; browser_snapshot shows it.)")
					return all
				}
				all.Lines = append(all.Lines, p.withRefs(line))
			}
		}
	}
	return all
}

// Pulse lets the tasks and frames that are due run, and reports what is left.
func (p *Page) Pulse(ctx context.Context, newPage bool) (Pulse, error) {
	each, err := everywhere(ctx, p, func(ctx context.Context, d *document) (Pulse, error) {
		return ask[Pulse](ctx, d, "pulse", newPage && d.isTop())
	})
	if err != nil {
		return Pulse{}, err
	}
	all := each[0]
	for _, frame := range each[1:] {
		all.Download = all.Download || frame.Download
		all.Timers, all.Animating = all.Timers || frame.Timers, all.Animating || frame.Animating
	}
	return all, nil
}
