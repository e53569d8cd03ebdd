package browser

import (
	"context"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"

	"porthole/harness/internal/browser/cdp"
)

// emulator keeps a tab's cross-site frames and workers in step with the tab, as each has a session of its own.
type emulator struct {
	mu       sync.Mutex
	current  emulated
	sessions []*cdp.Session
}

func (e *emulator) watch(s *cdp.Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sessions = append(e.sessions, s)
	if e.current != (emulated{}) {
		e.current.send(s)
	}
}

func (e *emulator) forget(s *cdp.Session) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sessions = slices.DeleteFunc(e.sessions, func(known *cdp.Session) bool { return known == s })
}

// change returns a wait for the tab's own session. The others refuse the commands that do not apply to them.
func (e *emulator) change(tab *cdp.Session, change EmulationChange, now Viewport) (next emulated, applied func(context.Context) error, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if next, err = e.current.with(change, now); err != nil {
		return next, nil, err
	}
	e.current = next
	for _, s := range e.sessions {
		if s != tab {
			next.send(s)
		}
	}
	return next, next.send(tab), nil
}

func (e emulated) send(s *cdp.Session) (wait func(context.Context) error) {
	link := network.OverrideNetworkStateParams{Offline: e.network.name == offline, DownloadThroughput: -1, UploadThroughput: -1}
	if e.network.downBits > 0 {
		link.Latency, link.DownloadThroughput, link.UploadThroughput = e.network.latencyMS, e.network.downBits/8, e.network.upBits/8
	}
	rules := []*network.Conditions{}
	if e.network.name != "" {
		rules = append(rules, &network.Conditions{
			Offline: link.Offline, Latency: link.Latency, DownloadThroughput: link.DownloadThroughput, UploadThroughput: link.UploadThroughput,
		})
	}
	throttled := cdp.Send(s, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: rules})
	replies := []cdp.Reply[cdp.Empty]{
		cdp.Send(s, network.OverrideNetworkState, link),
		cdp.Send(s, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: e.device.UserAgent}),
		cdp.Send(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: e.device.Touch}),
		cdp.Send(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: e.colorScheme}},
		}),
	}
	return func(ctx context.Context) error {
		for _, reply := range replies {
			if _, err := reply.Wait(ctx); err != nil {
				return err
			}
		}
		_, err := throttled.Wait(ctx)
		return err
	}
}

// Emulate changes what the tab pretends to be, and says what that now is.
func (v *Visit) Emulate(ctx context.Context, change EmulationChange) (words string, err error) {
	if err := v.mayAct(); err != nil {
		return "", err
	}
	t := v.Tab
	err = v.Read(ctx, func(ctx context.Context) error {
		now := t.Info().Viewport
		if change.Reset {
			now = defaultViewport()
		}
		next, applied, err := t.emulator.change(t.session, change, now)
		if err != nil {
			return err
		}
		words = next.String()
		if err := t.PinViewport(ctx, next.viewport); err != nil {
			return err
		}
		if err := applied(ctx); err != nil {
			return err
		}
		return t.page.Redrawn(ctx)
	})
	return words, err
}
