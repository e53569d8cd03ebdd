package browser

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	pagedomain "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
)

const (
	maxTabs = 50
	// maxChildren bounds the cross-site frames and workers that are followed in one tab.
	maxChildren = 500
	blank       = "about:blank"
)

var errTooManyTabs = fmt.Errorf("%d tabs are open, which is the limit. Close some with browser_close_tab.", maxTabs)

var webScheme = regexp.MustCompile(`(?i)^(https?|about|blob|data|file|javascript|chrome[\w-]*):`)

// New targets wait for us, so that not even their first script goes unseen.
func attachToChildren(s *cdp.Session, filter target.Filter) {
	cdp.Send(s, target.SetAutoAttach, target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: filter})
}

func resume(s *cdp.Session) { cdp.Send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{}) }

// letGo resumes a target that is none of our business.
func letGo(parent *cdp.Session, id target.SessionID) {
	s := parent.Conn().Session(id)
	resume(s)
	s.Detach()
	cdp.Send(parent, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: id})
}

func (b *Browser) watchTargets() {
	root, pages := b.Session(), target.Filter{{Type: "page"}}
	cdp.On(root, target.AttachedToTarget, b.attached)
	cdp.On(root, target.DetachedFromTarget, func(e target.EventDetachedFromTarget) {
		if t := b.findTab(func(t *Tab) bool { return t.sessionID == e.SessionID }); t != nil {
			b.remove(t)
		}
	})
	cdp.On(root, target.TargetInfoChanged, func(e target.EventTargetInfoChanged) {
		if t := b.tabOf(e.TargetInfo.TargetID); t != nil {
			t.update(func() { t.title = e.TargetInfo.Title })
		}
	})
	cdp.Send(root, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{Discover: true, Filter: pages})
	attachToChildren(root, pages)
}

func (b *Browser) attached(e target.EventAttachedToTarget) {
	info := e.TargetInfo
	if info.Type != "page" || b.tabOf(info.TargetID) != nil {
		return // Somebody else's session, such as the pane's with DevTools.
	}
	if info.Subtype != "" || strings.HasPrefix(info.URL, "devtools:") {
		resume(b.conn.Session(e.SessionID))
		return
	}
	opener, url := b.openerOf(info)
	if len(b.Tabs()) >= maxTabs {
		letGo(b.Session(), e.SessionID)
		cdp.Send(b.Session(), target.CloseTarget, target.CloseTargetParams{TargetID: info.TargetID})
		if opener != nil {
			opener.note("A new tab was blocked. " + errTooManyTabs.Error())
		}
		return
	}
	t := newTab(b, info.TargetID, e.SessionID, opener)
	t.openedAtURL = opener != nil && url != "" && url != blank
	b.update(func() {
		b.lastTab++
		t.id = b.lastTab
		b.tabs = append(b.tabs, t)
		if b.selected == nil {
			b.selected = t
		}
	})
	t.applyViewport()
	resume(t.session)
	if opener != nil {
		opener.note(fmt.Sprintf("Opened tab %d: %s", t.id, showURL(url)))
		if opener.personIsActing() {
			b.Select(t)
		}
	}
}

// openerOf finds the tab that asked for a new one, which Chromium does not name after a middle click.
func (b *Browser) openerOf(info *target.Info) (opener *Tab, url string) {
	opener = b.tabOf(info.OpenerID)
	if opener == nil && info.URL != blank {
		opener = b.findTab((*Tab).awaitsPopup)
	}
	if url = info.URL; opener != nil {
		opener.update(func() {
			if len(opener.popupURLs) > 0 {
				url, opener.popupURLs = opener.popupURLs[0], opener.popupURLs[1:]
			}
		})
	}
	return opener, url
}

func (b *Browser) remove(t *Tab) {
	b.update(func() {
		at := slices.Index(b.tabs, t)
		b.tabs = slices.Delete(b.tabs, at, at+1)
		if b.selected != t {
			return
		}
		b.selected = nil
		if opener := slices.IndexFunc(b.tabs, func(other *Tab) bool { return other.id == t.openerID }); opener >= 0 {
			b.selected = b.tabs[opener]
		} else if len(b.tabs) > 0 {
			b.selected = b.tabs[min(at, len(b.tabs)-1)]
		}
	})
	t.end()
	if selected := b.Selected(); selected != nil {
		selected.raise()
	}
}

// NewTab opens a blank tab. It gets a window of its own, since Chromium draws only the front tab of each.
func (b *Browser) NewTab(ctx context.Context) (*Tab, error) {
	if len(b.Tabs()) >= maxTabs {
		return nil, errTooManyTabs
	}
	created, err := cdp.Call(ctx, b.Session(), target.CreateTarget, target.CreateTargetParams{URL: blank, NewWindow: new(true)})
	for giveUp := time.Now().Add(page.Patience); err == nil; {
		changed := b.changed.Next()
		if t := b.tabOf(created.TargetID); t != nil {
			return t, nil
		}
		if time.Now().After(giveUp) {
			return nil, errTooManyTabs
		}
		err = page.Await(ctx, changed, time.Second)
	}
	return nil, err
}

// watchSession follows the tab itself, or one of its cross-site frames.
func (t *Tab) watchSession(s *cdp.Session, frame, parent protocol.FrameID) {
	t.log.Watch(s)
	t.emulator.watch(s)
	t.page.Watch(s, frame, parent)
	cdp.On(s, pagedomain.WindowOpen, func(e pagedomain.EventWindowOpen) { t.expectPopup(e.URL) })
	cdp.On(s, pagedomain.FrameRequestedNavigation, func(e pagedomain.EventFrameRequestedNavigation) {
		if e.Disposition == "newTab" || e.Disposition == "newWindow" {
			t.expectPopup(e.URL)
		}
		if !webScheme.MatchString(e.URL) {
			t.note("The page asked another program to open " + showURL(e.URL))
		}
	})
	cdp.On(s, inspector.TargetCrashed, func(inspector.EventTargetCrashed) {
		if s == t.session {
			t.crash()
			return
		}
		t.page.Forget(s)
		t.note("A frame of the page crashed. browser_reload brings it back.")
	})
	t.watchChoosers(s)
	t.watchChildren(s)
}

func (t *Tab) watchChildren(s *cdp.Session) {
	cdp.On(s, target.AttachedToTarget, func(e target.EventAttachedToTarget) {
		if len(t.children) >= maxChildren {
			letGo(s, e.SessionID)
			return
		}
		child := s.Conn().Session(e.SessionID)
		t.children[e.SessionID] = childSession{child, s}
		if info := e.TargetInfo; info.Type == "iframe" {
			t.watchSession(child, protocol.FrameID(info.TargetID), info.ParentFrameID)
		} else {
			t.log.Watch(child)
			t.emulator.watch(child)
			cdp.Send(child, runtime.Enable, cdp.Empty{})
			t.watchChildren(child)
		}
		resume(child)
		if e.TargetInfo.Type == "worker" {
			t.addWorker(child)
		}
	})
	cdp.On(s, target.DetachedFromTarget, func(e target.EventDetachedFromTarget) {
		if child, known := t.children[e.SessionID]; known {
			delete(t.children, e.SessionID)
			t.detach(child.session)
		}
	})
	attachToChildren(s, nil)
}

type childSession struct{ session, parent *cdp.Session }

// detach ends a session and those below it, of which Chromium says nothing.
func (t *Tab) detach(s *cdp.Session) {
	for id, child := range t.children {
		if child.parent == s {
			delete(t.children, id)
			t.detach(child.session)
		}
	}
	s.Detach()
	t.page.Forget(s)
	t.emulator.forget(s)
	t.dropWorker(s)
}

// Describe returns the tabs with their titles as they are now. Chromium announces a new title only after a delay.
func (b *Browser) Describe(ctx context.Context) []Info {
	targets, _ := cdp.Call(ctx, b.Session(), target.GetTargets, target.GetTargetsParams{}) // The announced titles will do otherwise.
	for _, info := range targets.TargetInfos {
		if t := b.tabOf(info.TargetID); t != nil {
			t.locked(func() { t.title = info.Title })
		}
	}
	var all []Info
	for _, t := range b.Tabs() {
		info := t.Info()
		if pending := t.page.Location().PendingURL; info.URL == blank && pending != "" {
			info.URL = pending
		}
		all = append(all, info)
	}
	return all
}
