package page

import "context"

const (
	// changeBytes bounds the account of what changed in one document, and lateBytes that of what changed between calls.
	changeBytes = 1500
	lateBytes   = 500
)

// MoreChanged ends an account of changes that was cut.
const MoreChanged = "(More has changed; browser_snapshot shows it.)"

// Changes is how the page differs from what the agent last saw.
type Changes struct {
	Lines []string
	// Mutated is set when the DOM changed, even if no text or control did.
	Mutated bool
}

// account is one document's changes. The helper takes them as told once a later call names the draft.
type account struct {
	Changes
	Draft, Stirs int

	doc *document
}

func effectsQuestion() question { return asking("changes", changeBytes, "after") }

// Begin puts what the page does next down to an action, and does not wait.
// The function that it returns gives what had changed unseen until then.
func (p *Page) Begin() (unseen func(context.Context) Changes) {
	docs, _ := p.all() // A page between two documents has nothing to tell.
	var asked []posed
	for _, d := range docs {
		asked = append(asked, d.send("begin", lateBytes))
	}
	return func(ctx context.Context) Changes {
		var each []account
		for _, one := range asked {
			if !Closed(one.reply.Done()) {
				continue // It is stuck.
			}
			if answers, err := one.answers(ctx); err == nil {
				late, _ := valueOf[Changes](one.doc, answers[0]) // The action meets the same fault, and reports it.
				each = append(each, account{Changes: late})
			}
		}
		return p.tell(each)
	}
}

// Changes returns what has changed since Begin.
func (p *Page) Changes(ctx context.Context) (Changes, error) {
	each, err := everywhere(ctx, p, func(ctx context.Context, d *document) (account, error) {
		return d.account(ctx, effectsQuestion())
	})
	return p.tell(each), err
}

// Late returns what has changed since the agent was last told. A known document that has not stirred is not asked.
// What ctx leaves no time for is kept for the next call.
func (p *Page) Late(ctx context.Context) Changes {
	stirred := p.documentsWhere(func(d *document) bool { return (d.heardStirs > d.toldStirs || d.calls == 0) && p.depth(d.frame) >= 0 })
	each, _ := inEach(ctx, stirred, func(ctx context.Context, d *document) (account, error) {
		return d.account(ctx, asking("changes", lateBytes, "late"))
	})
	return p.tell(each)
}

func (d *document) account(ctx context.Context, q question) (account, error) {
	a, err := survey[account](ctx, d, q)
	if err == nil {
		a.doc = d
	}
	return a, err
}

// tell joins the accounts, which the agent is about to get.
func (p *Page) tell(each []account) (all Changes) {
	p.mu.Lock()
	var lines []string
	for _, a := range each {
		if a.doc != nil {
			a.doc.toldDraft, a.doc.toldStirs = a.Draft, a.Stirs
		}
		lines, all.Mutated = append(lines, a.Lines...), all.Mutated || a.Mutated
	}
	p.mu.Unlock()
	size := 0
	for _, line := range lines {
		if size += len(line); size > 2*changeBytes {
			all.Lines = append(all.Lines, MoreChanged)
			break
		}
		all.Lines = append(all.Lines, p.withRefs(line))
	}
	return all
}
