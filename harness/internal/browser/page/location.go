package page

import (
	"cmp"
	"context"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	pagedomain "github.com/chromedp/cdproto/page"

	"porthole/harness/internal/browser/cdp"
)

// Location is where the main frame is, and where it is going.
type Location struct {
	URL         string
	Loader      string // Changes with the document, and is the id of its request.
	Unreachable bool   // It shows Chromium's error page.
	Loading     bool   // Its load event has not come.
	Moves       int    // Counts the navigations that have ended, whether or not they arrived.

	PendingURL   string
	PendingSince time.Time
	// RequestedAt is when any frame last asked to navigate, until that navigation starts.
	RequestedAt time.Time
}

// Location returns where the main frame is.
func (p *Page) Location() Location {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.location
}

// catchUp learns of a document that arrived before anybody watched, as in a tab that a middle click opens.
func (p *Page) catchUp(reply cdp.Reply[pagedomain.GetFrameTreeResult]) {
	result, err := reply.Wait(context.Background())
	if err != nil || result.FrameTree == nil || result.FrameTree.Frame == nil {
		return
	}
	defer p.Changed.Fire()
	p.mu.Lock()
	defer p.mu.Unlock()
	top := result.FrameTree.Frame
	if f := p.frames[top.ID]; f != p.main {
		// A sandboxed srcdoc frame gets a process of its own, and does not wait to be watched.
		if f != nil && f.pendingLoader == top.LoaderID {
			p.endNavigation(f)
		}
		p.addFrames(result.FrameTree)
	} else if p.location.Loader == "" && len(top.URL) > 1 && top.URL != p.location.URL {
		p.arrive(top)
		p.location.Loading = false
		p.location.Moves++
		p.addFrames(result.FrameTree)
	}
}

func (p *Page) addFrames(tree *pagedomain.FrameTree) {
	for _, child := range tree.ChildFrames {
		if child != nil && child.Frame != nil {
			p.frame(child.Frame.ID, child.Frame.ParentID)
			p.addFrames(child)
		}
	}
}

func (p *Page) startNavigation(e pagedomain.EventFrameStartedNavigating) {
	p.location.RequestedAt = time.Time{}
	f := p.frames[e.FrameID]
	if f == nil || e.LoaderID == "" || e.NavigationType == "sameDocument" || e.NavigationType == "historySameDocument" {
		return
	}
	if f.pendingLoader == "" {
		close(f.leaving)
	}
	f.pendingLoader = e.LoaderID
	if f == p.main {
		p.location.PendingURL, p.location.PendingSince = e.URL, time.Now()
	}
}

func (p *Page) endNavigation(f *frame) {
	if f == nil || f.pendingLoader == "" {
		return
	}
	f.pendingLoader, f.leaving = "", make(chan struct{})
	if f == p.main {
		p.location.PendingURL = ""
		p.location.Moves++
	}
}

func (p *Page) commit(committed *protocol.Frame) {
	f := p.frame(committed.ID, committed.ParentID)
	if f == nil {
		return
	}
	p.dropChildren(f.id)
	if f.pendingLoader == committed.LoaderID {
		p.endNavigation(f)
	}
	if f == p.main {
		p.arrive(committed)
	}
}

func (p *Page) arrive(top *protocol.Frame) {
	p.location.URL = cmp.Or(top.UnreachableURL, top.URL+top.URLFragment)
	p.location.Loader, p.location.Loading, p.location.Unreachable = string(top.LoaderID), true, top.UnreachableURL != ""
}
