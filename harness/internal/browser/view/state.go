package view

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	pagedomain "github.com/chromedp/cdproto/page"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/logs"
	"porthole/harness/internal/text"
)

const (
	blank         = "about:blank"
	maxShownURL   = 8 << 10
	shownDownload = 20
)

// glance is what the view has found out about the selected tab by asking.
type glance struct {
	canGoBack, canGoForward bool
	// document is the one that refusal is about, and logged how far its requests have been read.
	document string
	refusal  string
	logged   logs.Mark
}

// State never waits for the browser.
func (v *View) State() *api.PaneBrowser {
	v.mu.Lock()
	selected, seen, declined := v.tab, v.glance, v.declined
	state := &api.PaneBrowser{Zoom: v.zoom, DevTools: v.devTools != nil, Tabs: []api.PaneTab{}, Downloads: v.downloads()}
	v.mu.Unlock()
	if selected == nil {
		return nil
	}
	for _, tab := range v.browser.Tabs() {
		state.Tabs = append(state.Tabs, describeTab(tab))
	}
	state.Selected, state.Prompt = idOf(selected), promptOf(selected, declined)
	state.CanGoBack, state.CanGoForward, state.Notice = seen.canGoBack, seen.canGoForward, seen.refusal
	if selected.Info().Crashed {
		state.Notice = "This page has crashed. Reload it to go on."
	}
	if pick, running := v.browser.Pick(); running {
		state.PickEnds = pick.Deadline.UnixMilli()
	}
	if mark := v.browser.Mark(); mark.Tab == selected.ID() {
		state.Mark = &api.Mark{At: api.Point(mark.At), Count: mark.Count}
	}
	return state
}

func idOf(tab *browser.Tab) string { return strconv.Itoa(tab.ID()) }

// describeTab shows the address of the document that is drawn, never one that a page has only begun to open.
func describeTab(tab *browser.Tab) api.PaneTab {
	info, pending := tab.Info(), tab.Page().Location().PendingURL
	if info.URL == blank && info.Title == blank {
		info.URL = cmp.Or(pending, blank)
	}
	described := api.PaneTab{ID: idOf(tab), Title: text.Clip(info.Title, 300), URL: text.Prefix(info.URL, maxShownURL), Loading: info.Loading}
	switch {
	case pending != "":
		described.Progress = 0.15
	case info.Loading:
		described.Progress = 0.7
	}
	return described
}

func (v *View) downloads() []api.PaneDownload {
	all, shown := v.browser.Downloads(), []api.PaneDownload{}
	for _, download := range all[max(len(all)-shownDownload, 0):] {
		row := api.PaneDownload{Name: download.Name, Bytes: download.Bytes, Finished: download.State == browser.Finished}
		if download.State == browser.Failed {
			row.Failure = "Failed, or downloads are off"
		}
		shown = append(shown, row)
	}
	return shown
}

func (v *View) keepGlancing() {
	for ticks := time.NewTicker(glanceEvery); ; {
		if tab := v.browser.Selected(); tab != nil {
			guarded(v.life, func(ctx context.Context) { v.glanceAt(ctx, tab) })
		}
		for _, surface := range []api.Surface{api.PageSurface, api.DevToolsSurface} {
			if picture := v.pictureOf(surface); picture != nil {
				picture.mend()
			}
		}
		v.refreshIcons()
		select {
		case <-v.life.Done():
			return
		case <-ticks.C:
		case <-v.moved:
			time.Sleep(glanceEvery / 10) // A load is many changes.
		}
	}
}

func (v *View) glanceAt(ctx context.Context, tab *browser.Tab) {
	v.browser.Describe(ctx) // It refreshes the titles.
	history, err := cdp.Call(ctx, tab.Session(), pagedomain.GetNavigationHistory, cdp.Empty{})
	v.update(func() {
		if tab != v.tab {
			return
		}
		if entries := history.Entries; err == nil && len(entries) > 0 && entries[0] != nil {
			// Every tab starts blank, which is no page to go back to.
			v.glance.canGoBack = history.CurrentIndex > 1 || history.CurrentIndex == 1 && entries[0].URL != blank
			v.glance.canGoForward = history.CurrentIndex < int64(len(entries))-1
		}
		v.noteRefusals(tab)
	})
}

func (v *View) noteRefusals(tab *browser.Tab) {
	seen := &v.glance
	if document := tab.Page().Location().Loader; document != seen.document {
		seen.document, seen.refusal, seen.logged = document, "", 0
	}
	settled := true
	for _, request := range tab.Log().Requests(seen.logged) {
		if request.Failure != "" && request.LoaderID == seen.document {
			seen.refusal = cmp.Or(refusalOf(tab, request), seen.refusal)
		}
		if settled = settled && request.Done; settled {
			seen.logged = request.Began
		}
	}
}

// refusalOf gives the step that a person takes, in place of the agent's.
func refusalOf(tab *browser.Tab, failed logs.Request) string {
	refusal, _, forwardable := strings.Cut(tab.Log().Refusal(failed), "Call browser_navigate")
	if forwardable {
		refusal += "To forward it, enter it in the address field."
	}
	return text.Clip(refusal, 600)
}
