package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"porthole/harness/internal/browser/page"
)

// Action is input to the page. It says in out what it did.
type Action func(ctx context.Context, out *page.Outcome) error

// Act runs an action, waits for the work that it started, and reports the effects.
func (v *Visit) Act(ctx context.Context, action Action) (string, error) {
	return v.Steps(ctx, []Action{action})
}

// Steps runs actions in turn, each with its checks and its wait, and reports their effects together.
// It stops at the first that fails.
func (v *Visit) Steps(ctx context.Context, actions []Action) (string, error) {
	if err := v.mayAct(); err != nil {
		return "", err
	}
	if v.moved != "" {
		return "", errElsewhere
	}
	t := v.Tab
	t.raise()
	guarded, done := t.guard(ctx)
	defer done()
	if err := t.awaitDocument(guarded); err != nil {
		return "", err
	}
	unseen := t.page.Begin()
	defer func() { v.Late = append(v.Late, unseen(ctx).Lines...) }()

	var said []string
	var written []page.Written
	from := t.page.Location()
	for i, action := range actions {
		w, out := t.startWork(), new(page.Outcome)
		w.trace = t.traceTimers(guarded)
		err := action(guarded, out)
		last := i == len(actions)-1
		if err == nil && out.Wrote != nil && len(actions) > 1 {
			recheckAfter(out, &written)
		}
		var pending string
		if !last && err == nil {
			if pending, err = t.finish(guarded, w, out); err == nil {
				err = v.mayAct()
			}
			out.Check = nil
		}
		if !last && err == nil {
			said = append(said, joinLines([]string{out.Said, pending}))
			t.endWork(w)
			continue
		}
		w.since, w.followsSteps = from, i > 0
		reply, err := v.conclude(ctx, guarded, w, out, err)
		t.endWork(w)
		return stepsReply(said, reply, err, len(actions))
	}
	return "", nil
}

// recheckAfter has a step's check look at the earlier steps' fields too. Choosing a country may empty the city.
func recheckAfter(out *page.Outcome, written *[]page.Written) {
	own := out.Check
	out.Check = func(ctx context.Context) error {
		if own != nil {
			if err := own(ctx); err != nil {
				return err
			}
		}
		if out.Wrote != nil {
			*written = append(*written, *out.Wrote)
		}
		var lost []string
		lost, *written = page.Recheck(ctx, *written)
		out.Said = strings.Join(append([]string{out.Said}, lost...), " ")
		return nil
	}
}

func stepsReply(said []string, reply string, err error, steps int) (string, error) {
	at := len(said) + 1
	switch {
	case steps == 1:
		return reply, err
	case err != nil:
		said = append(said, fmt.Sprintf("Step %d of %d failed, and the rest were not run: %s", at, steps, err))
	case at < steps:
		said = append(said, reply, fmt.Sprintf("Stopped after step %d of %d.", at, steps))
	default:
		return strings.Join(append(said, reply), "\n"), nil
	}
	return "", errors.New(strings.Join(said, "\n"))
}

// finish waits for the work, and then has the action read its result back.
func (t *Tab) finish(ctx context.Context, w *work, out *page.Outcome) (pending string, err error) {
	if pending, err = t.settle(ctx, w); err != nil || out.Check == nil {
		return pending, err
	}
	if err = out.Check(ctx); page.IsGone(err) {
		out.Said += " It has left the page since, so it could not be read back."
		err = nil
	}
	return pending, err
}

// conclude words what came of an action that ended with err. Its input counts as done if
// the page answered it with a dialog or by closing. The page is read under guarded.
func (v *Visit) conclude(ctx, guarded context.Context, w *work, out *page.Outcome, err error) (string, error) {
	t := v.Tab
	var pending string
	if err == nil {
		w.then = func(navigated bool) page.Reading {
			if navigated || w.asked {
				return t.page.Opening(w.glimpseBytes() - cutNoteBytes)
			}
			return out.Effects()
		}
		pending, err = t.finish(guarded, w, out)
	}
	var head, body []string
	acted := out.Said != "" || w.asked || w.followsSteps || !w.inputAt.IsZero()
	if guarded.Err() == nil && (acted || w.expectsDownload || w.since.Loader != w.from.Loader) {
		var unread error
		head, body, unread = t.effects(guarded, w, out, err == nil)
		err = errors.Join(err, unread)
		if !w.asked && len(body) == 0 {
			v.tellHolder(head)
		}
	}
	if guarded.Err() != nil {
		err, head, body = context.Cause(guarded), nil, nil
		if w.asked {
			head = []string{showURL(t.page.Location().URL)}
		}
	}
	v.place.arrive(t.page.Location())
	v.place.following.Store(true)

	_, dialog := errors.AsType[Dialog](err)
	if dialog && out.Wrote != nil {
		t.locked(func() { t.unchecked = out.Wrote })
	}
	if out.Unfinished != "" && guarded.Err() != nil {
		err = fmt.Errorf("%s %w", out.Unfinished, err)
	} else if done := out.Said != "" || w.asked; done && (dialog || errors.Is(err, errClosed)) {
		head, err = append(head, err.Error()+v.agent.leaveClosed(t)), nil
	} else if err != nil && done && guarded.Err() != nil {
		err = fmt.Errorf("%s%w", strings.Join(append(head, out.Said), "")+" ", err)
		head = nil
	}
	lines := slices.Concat(head, v.place.events(ctx, t), []string{pending}, body)
	if err != nil {
		return "", withLines(t.explain(err), lines)
	}
	return joinLines(append([]string{out.Said}, lines...)), nil
}

// effects describes the new page, or what changed on the old one. The head goes before the events, and the body after.
func (t *Tab) effects(ctx context.Context, w *work, out *page.Outcome, succeeded bool) (head, body []string, err error) {
	at := t.page.Location()
	if at.PendingURL != "" {
		return nil, nil, nil
	}
	if w.asked || at.Loader != w.since.Loader {
		if err := t.failure(at, w.mark); err != nil {
			return []string{err.Error()}, nil, nil
		}
		if head, body, err = t.glimpse(ctx, w.glimpseBytes()); !w.asked {
			head[0] = "Navigated to " + head[0]
		}
		return head, body, ignoreNavigation(err)
	}
	changes, err := t.page.Changes(ctx)
	if at.URL != w.since.URL {
		head = append(head, "The URL is now "+showURL(at.URL))
	} else if len(changes.Lines) == 0 && err == nil && succeeded && !out.Quiet {
		if out.Said += " The page did not change."; changes.Mutated {
			out.Said = strings.TrimSuffix(out.Said, ".") + " in text or controls."
		}
	}
	return append(head, changes.Lines...), nil, ignoreNavigation(err)
}

// ignoreNavigation leaves a navigation that begins after the wait to the next reply.
func ignoreNavigation(err error) error {
	if errors.Is(err, page.Navigated) {
		return nil
	}
	return err
}

func joinLines(lines []string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func withLines(err error, lines []string) error {
	if more := joinLines(lines); more != "" {
		return fmt.Errorf("%w\n%s", err, more)
	}
	return err
}
