package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

// Pick is an agent's request that the person point at an element. Meanwhile the
// person's mouse goes to PickHover and PickClick, and never to the page.
type Pick struct {
	// Tab is the tab that the person is looking at, which they may change.
	Tab      *Tab
	Deadline time.Time
}

type pick struct {
	deadline time.Time
	result   chan picked
}

type picked struct {
	tab   *Tab // Nil if the person cancelled.
	words string
}

var errNoPick = errors.New("no agent is waiting for a pick")

// Pick returns the pick that is running.
func (b *Browser) Pick() (Pick, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pick == nil {
		return Pick{}, false
	}
	return Pick{b.selected, b.pick.deadline}, true
}

// PickHover returns the box and the name of the element under the person's mouse.
func (b *Browser) PickHover(ctx context.Context, t *Tab, at page.Point) (page.Box, string, error) {
	e, err := t.page.ElementAt(ctx, at)
	if err != nil {
		return page.Box{}, "", err
	}
	name, err := e.Name(ctx)
	if err != nil {
		return page.Box{}, "", err
	}
	box, err := e.Box(ctx)
	return box, name, err
}

// PickClick ends the pick with the element under the person's mouse.
func (b *Browser) PickClick(ctx context.Context, t *Tab, at page.Point) error {
	e, err := t.page.ElementAt(ctx, at)
	if err != nil {
		return err
	}
	identity, err := e.Identify(ctx)
	if err != nil {
		return err
	}
	words := fmt.Sprintf("The person picked an element in tab %d.\nselector: %s\nref: %s\ntag: %s\ntext: %s",
		t.id, text.Clip(identity.CSS, 2000), identity.Ref, text.Clip(identity.Tag, 100), text.Quote(identity.Text, 400))
	if identity.InFrame {
		words += "\nIt is in a frame, and the selector is unique within that frame."
	}
	return b.endPick(picked{t, words})
}

// PickCancel ends the pick with nothing.
func (b *Browser) PickCancel() {
	_ = b.endPick(picked{words: "The person cancelled the pick with Escape. Nothing was picked."})
}

func (b *Browser) endPick(result picked) (err error) {
	b.update(func() {
		if b.pick == nil {
			err = errNoPick
			return
		}
		b.pick.result <- result
		b.pick = nil
	})
	return err
}

// Pick waits until the deadline for the person to click an element, whose tab becomes current.
func (v *Visit) Pick(ctx context.Context, deadline time.Time) (string, error) {
	b, mine := v.Tab.browser, &pick{deadline, make(chan picked, 1)}
	var taken bool
	b.update(func() {
		if taken = b.pick != nil; !taken {
			b.pick = mine
		}
	})
	if taken {
		return "", errors.New("Another pick is running. Call again when it has ended.")
	}
	defer b.update(func() {
		if b.pick == mine {
			b.pick = nil
		}
	})
	b.follow(v.Tab)
	v.Tab.raise()
	v.StepAside()
	timeout := time.NewTimer(time.Until(deadline))
	defer timeout.Stop()
	select {
	case result := <-mine.result:
		if result.tab != nil {
			v.agent.Activate(result.tab)
		}
		return result.words, nil
	case <-timeout.C:
		return "The pick timed out: nobody clicked an element. Ask the person to open the pane (porthole pane), and call again.", nil
	case <-b.Done():
		return "", cdp.ErrClosed
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
