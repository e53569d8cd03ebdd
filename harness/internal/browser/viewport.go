package browser

import (
	"context"

	"github.com/chromedp/cdproto/emulation"

	"porthole/harness/internal/browser/cdp"
)

// Viewport is the size of a page in CSS pixels, and the device pixels in each.
type Viewport struct {
	Width, Height int
	Scale         float64
	Mobile        bool
}

func defaultViewport() Viewport { return Viewport{Width: 1280, Height: 720, Scale: 1} }

// SetViewport makes the tabs follow a pane, or with the zero value returns them to
// 1280×720. A tab that is in a call follows when the call ends, and a pinned one does not.
func (b *Browser) SetViewport(v Viewport) {
	if v == (Viewport{}) {
		v = defaultViewport()
	}
	b.update(func() { b.viewport = v })
	for _, t := range b.Tabs() {
		t.applyViewport()
	}
}

func (t *Tab) applyViewport() {
	t.browser.mu.Lock()
	wanted := t.browser.viewport
	t.browser.mu.Unlock()
	var changed bool
	t.locked(func() {
		if changed = !t.pinned && t.visits == 0 && t.viewport != wanted; changed {
			t.resize(wanted)
		}
	})
	if changed {
		t.browser.notify()
	}
}

// resize is called with t.mu held.
func (t *Tab) resize(v Viewport) cdp.Reply[cdp.Empty] {
	t.viewport = v
	return cdp.Send(t.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: int64(v.Width), Height: int64(v.Height), DeviceScaleFactor: v.Scale, Mobile: v.Mobile,
		ScreenWidth: int64(v.Width), ScreenHeight: int64(v.Height),
	})
}

// PinViewport fixes the tab's viewport whatever a pane does. The zero value lets it follow again.
func (t *Tab) PinViewport(ctx context.Context, v Viewport) error {
	pinned := v != Viewport{}
	if !pinned {
		t.browser.mu.Lock()
		v = t.browser.viewport
		t.browser.mu.Unlock()
	}
	var resized cdp.Reply[cdp.Empty]
	t.update(func() { t.pinned, resized = pinned, t.resize(v) })
	_, err := resized.Wait(ctx)
	return err
}

// BetweenCalls runs resize unless a call is using the tab, whose size a screenshot may have changed on purpose.
func (t *Tab) BetweenCalls(resize func(Viewport)) {
	t.locked(func() {
		if t.visits == 0 {
			resize(t.viewport)
		}
	})
}
