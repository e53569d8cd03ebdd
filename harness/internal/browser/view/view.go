// Package view is a browser as a person has it: pictures out, and input in.
package view

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
)

const (
	// glanceEvery is how often the view looks for what no event announces: titles, icons and refused requests.
	glanceEvery = 400 * time.Millisecond
	// patience is how long the view waits for a page, which may be frozen.
	patience = 30 * time.Second

	minSide, maxSide = 50, 8192
	maxScale         = 4
)

// Config is what a view needs of its workspace. Its functions of no result must not block.
type Config struct {
	Forward func(ctx context.Context, port int) error
	// Changed follows each change of State or Icons, and NewFrame each new Frame.
	Changed, NewFrame func()
}

// View follows the selected tab of a browser. All the panes of a workspace share one.
type View struct {
	Config
	browser      *browser.Browser
	life         context.Context
	cancel       context.CancelFunc
	stopWatching func()
	// wake and moved each tell one goroutine of a change in the browser.
	wake, moved chan struct{}

	mu       sync.Mutex
	show     api.Show
	zoom     float64
	screen   screen
	tab      *browser.Tab
	picture  *screencast
	devTools *devTools
	glance   glance
	icons    map[*browser.Tab]*icon
	// declined is the document whose request to sign in the person has cancelled.
	declined string
}

// screen is Chromium's virtual display. A screencast has its density, whatever the page's is.
type screen struct {
	id    emulation.ScreenID
	scale float64
}

// Open starts the pictures. Close it before opening another on the same browser.
func Open(b *browser.Browser, config Config) *View {
	v := &View{Config: config, browser: b, wake: make(chan struct{}, 1), moved: make(chan struct{}, 1), screen: screen{scale: 1}}
	v.life, v.cancel = context.WithCancel(context.Background())
	v.stopWatching = b.Watch(v.stir)
	v.stir()
	go v.follow()
	go v.keepGlancing()
	return v
}

// Close gives the browser back to the agent as it was. It does not wait for the browser.
func (v *View) Close() {
	v.stopWatching()
	v.mu.Lock()
	defer v.mu.Unlock()
	v.cancel()
	v.showTab(nil)
	v.browser.SetViewport(browser.Viewport{})
	v.setDensity(1)
}

// Fit sizes a browser's viewport for a pane. Zoom is a smaller viewport of denser pixels, as in any browser.
func Fit(b *browser.Browser, show api.Show, zoom float64) {
	b.SetViewport(viewportFor(show.Page, show.Scale, zoom))
}

func viewportFor(room api.Size, scale, zoom float64) browser.Viewport {
	side := func(points int) int { return int(math.Round(float64(min(max(points, minSide), maxSide)) / zoom)) }
	v := browser.Viewport{Width: side(room.Width), Height: side(room.Height)}
	v.Scale = min(min(max(scale, 1), maxScale)*zoom, maxSide/float64(max(v.Width, v.Height)))
	return v
}

// Fit follows a pane's room.
func (v *View) Fit(show api.Show, zoom float64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if show == v.show && zoom == v.zoom {
		return
	}
	v.show, v.zoom = show, zoom
	v.setDensity(v.density())
	Fit(v.browser, show, zoom)
	v.devTools.fit(show)
}

func (v *View) density() float64 {
	return max(viewportFor(v.show.Page, v.show.Scale, v.zoom).Scale, 1)
}

// setDensity also resizes Chromium's windows, so each tab is given its size again.
func (v *View) setDensity(scale float64) {
	if v.screen.id == "" || v.screen.scale == scale {
		return
	}
	v.screen.scale = scale
	cdp.Send(v.browser.Session(), emulation.UpdateScreen, emulation.UpdateScreenParams{ScreenID: v.screen.id, DevicePixelRatio: scale})
	for _, tab := range v.browser.Tabs() {
		resizePicture(tab.Session(), sizeOf(tab.Info().Viewport))
	}
}

func sizeOf(viewport browser.Viewport) api.Size {
	return api.Size{Width: viewport.Width, Height: viewport.Height}
}

func (v *View) stir() { offer(v.wake, struct{}{}) }

// offer sends unless the channel is full.
func offer[T any](to chan<- T, value T) (taken bool) {
	select {
	case to <- value:
		return true
	default:
		return false
	}
}

// update makes a change under the lock, unless the view has been closed.
func (v *View) update(change func()) {
	defer v.Changed()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.life.Err() == nil {
		change()
	}
}

func (v *View) follow() {
	// A Chromium that has no virtual screens gives pictures of single density.
	screens, _ := cdp.Call(v.life, v.browser.Session(), emulation.GetScreenInfos, cdp.Empty{})
	if len(screens.ScreenInfos) > 0 && screens.ScreenInfos[0] != nil {
		v.update(func() {
			v.screen.id = screens.ScreenInfos[0].ID
			v.setDensity(v.density())
		})
	}
	for {
		select {
		case <-v.life.Done():
			return
		case <-v.wake:
			v.update(func() { v.showTab(v.browser.Selected()) })
			offer(v.moved, struct{}{})
		}
	}
}

func (v *View) showTab(tab *browser.Tab) {
	if tab == v.tab {
		return
	}
	v.closeDevTools()
	if v.picture != nil {
		v.picture.stop()
	}
	v.tab, v.picture, v.glance = tab, nil, glance{}
	if tab != nil {
		withSize := func(use func(api.Size)) { tab.BetweenCalls(func(v browser.Viewport) { use(sizeOf(v)) }) }
		v.picture = startScreencast(tab.Session(), api.PageSurface, withSize, v.NewFrame)
	}
}

// Frame returns the newest picture of a surface, or nil if there is none newer than had.
func (v *View) Frame(surface api.Surface, had *api.Frame) *api.Frame {
	if picture := v.pictureOf(surface); picture != nil {
		return picture.take(had)
	}
	return nil
}

func (v *View) pictureOf(surface api.Surface) *screencast {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case surface == api.PageSurface:
		return v.picture
	case v.devTools != nil:
		return v.devTools.picture
	}
	return nil
}
