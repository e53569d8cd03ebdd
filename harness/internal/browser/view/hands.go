package view

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
)

const maxQueued = 512

var (
	errBehind  = errors.New("The page is not keeping up. Reload it or close its tab.")
	errUnknown = errors.New("the pane sent a command that this harness does not know: restart the one that is older")
)

// Hands carries out one pane's commands. Input keeps its order, and so does
// the tab bar, but a frozen page never holds up the tab bar.
type Hands struct {
	send          func(api.PaneEvent)
	input, chrome chan job
	hovers        chan hover
	popups        chan *browser.Tab

	// These belong to the goroutine of input.
	unanswered []cdp.Reply[cdp.Empty]
	// picking is true from a press during a pick to the end of its double click.
	picking bool
	drag    *drag

	mu sync.Mutex
	// chooser is the control whose popup the pane shows.
	chooser *page.Element
}

type job struct {
	view    *View
	command api.PaneCommand
}

// NewHands returns hands that answer through send.
func NewHands(send func(api.PaneEvent)) *Hands {
	return &Hands{
		send: send, input: make(chan job, maxQueued), chrome: make(chan job, maxQueued),
		hovers: make(chan hover, 1), popups: make(chan *browser.Tab, 1),
	}
}

// Run works until ctx ends.
func (h *Hands) Run(ctx context.Context) {
	var workers sync.WaitGroup
	workers.Go(func() { serve(ctx, h.input, h.answering(h.doInput)) })
	workers.Go(func() { serve(ctx, h.chrome, h.answering(doChrome)) })
	workers.Go(func() { serve(ctx, h.hovers, h.probe) })
	workers.Go(func() { serve(ctx, h.popups, h.lookForPopup) })
	workers.Wait()
	h.endDrag()
}

func serve[T any](ctx context.Context, queue <-chan T, work func(context.Context, T)) {
	for {
		select {
		case <-ctx.Done():
			return
		case item := <-queue:
			guarded(ctx, func(ctx context.Context) { work(ctx, item) })
		}
	}
}

// guarded runs work on the browser machine's answers, which may never come or may be malformed.
func guarded(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errBehind)
	defer cancel()
	defer contain()
	work(ctx)
}

// contain makes a malformed answer cost one step, and not the harness.
func contain() {
	if cause := recover(); cause != nil {
		slog.Error("a step of the pane panicked", "cause", cause, "stack", string(debug.Stack()))
	}
}

// Do queues a command, and never blocks.
func (h *Hands) Do(v *View, command api.PaneCommand) {
	queue := h.chrome
	if command.Mouse != nil || command.Key != nil || command.Text != nil || command.Edit != nil ||
		command.Describe != nil || command.Choose != nil || command.Find != nil {
		queue = h.input
	}
	if !offer(queue, job{v, command}) && command.ID != 0 {
		go h.Reply(command.ID, api.PaneReply{}, errBehind)
	}
}

// Reply answers a command that asked for that, or that failed.
func (h *Hands) Reply(id int, reply api.PaneReply, err error) {
	if err != nil {
		reply = api.PaneReply{Error: err.Error()}
	}
	if reply.ID = id; id != 0 || err != nil {
		h.send(api.PaneEvent{Reply: &reply})
	}
}

func (h *Hands) answering(work func(context.Context, *View, api.PaneCommand) (api.PaneReply, error)) func(context.Context, job) {
	return func(ctx context.Context, j job) {
		reply, err := work(ctx, j.view, j.command)
		if errors.Is(err, page.Navigated) || errors.Is(err, cdp.ErrDetached) {
			err = nil // The person can see that the page has gone.
		}
		h.Reply(j.command.ID, reply, err)
	}
}

func doChrome(ctx context.Context, v *View, command api.PaneCommand) (reply api.PaneReply, err error) {
	switch {
	case command.Tab != nil:
		err = v.actOnTab(ctx, *command.Tab)
	case command.Answer != nil:
		err = v.answer(ctx, *command.Answer)
	case command.DevTools != nil:
		err = v.setDevTools(ctx, *command.DevTools)
	case command.CancelPick:
		v.browser.PickCancel()
	case command.Site:
		var tab *browser.Tab
		if tab, err = v.findTab(""); err == nil {
			reply.Site, err = describeSite(ctx, tab.Session(), tab.Info().URL)
		}
	default:
		err = errUnknown
	}
	return reply, err
}

func (h *Hands) doInput(ctx context.Context, v *View, command api.PaneCommand) (reply api.PaneReply, err error) {
	tab := v.browser.Selected()
	if tab == nil {
		return reply, nil
	}
	switch {
	case command.Mouse != nil:
		err = h.mouse(ctx, v, tab, *command.Mouse)
	case command.Key != nil:
		err = h.key(ctx, v, tab, *command.Key)
	case command.Text != nil:
		h.text(v, tab, *command.Text)
	case command.Edit != nil:
		reply.Text, err = h.edit(ctx, v, tab, *command.Edit)
	case command.Describe != nil:
		reply.Target, err = h.contextClick(ctx, v, tab, *command.Describe)
	case command.Choose != nil:
		err = h.choose(ctx, tab, *command.Choose)
	case command.Find != nil:
		reply.Matches, err = find(ctx, tab, *command.Find)
	}
	return reply, err
}
