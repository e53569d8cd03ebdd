package view

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/emulation"
	pagedomain "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
)

// devTools is Chromium's own DevTools for the selected tab. It runs in the
// browser machine and arrives as pictures, so no debugging port is needed.
type devTools struct {
	target  target.ID
	session *cdp.Session
	picture *screencast
	size    atomic.Pointer[api.Size]
}

func (v *View) setDevTools(ctx context.Context, open bool) error {
	if !open {
		v.update(v.closeDevTools)
		return nil
	}
	tab, err := v.findTab("")
	if err != nil || v.pictureOf(api.DevToolsSurface) != nil {
		return err
	}
	d, err := openDevTools(ctx, v.browser.Session(), tab)
	if err != nil {
		return fmt.Errorf("DevTools did not open: %w", err)
	}
	kept := false
	v.update(func() {
		if kept = tab == v.tab && v.devTools == nil; kept {
			v.devTools = d
			d.fit(v.show)
			d.picture = startScreencast(d.session, api.DevToolsSurface, func(use func(api.Size)) { use(*d.size.Load()) }, v.NewFrame)
		}
	})
	if !kept {
		d.close()
	}
	return nil
}

func openDevTools(ctx context.Context, root *cdp.Session, tab *browser.Tab) (*devTools, error) {
	opened, err := cdp.Call(ctx, root, target.OpenDevTools, target.OpenDevToolsParams{TargetID: tab.Target(), PanelID: "console"})
	if err != nil {
		return nil, err
	}
	attached, err := cdp.Call(ctx, root, target.AttachToTarget, target.AttachToTargetParams{TargetID: opened.TargetID, Flatten: new(true)})
	if err != nil {
		return nil, err
	}
	d := &devTools{target: opened.TargetID, session: root.Conn().Session(attached.SessionID)}
	cdp.Send(d.session, pagedomain.Enable, pagedomain.EnableParams{})
	cdp.Send(d.session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	if err := d.undock(ctx); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

// undock reloads DevTools without the space that it keeps free for the page, and
// asks for a window of its own, without which it draws nothing.
func (d *devTools) undock(ctx context.Context) error {
	address, err := d.await(ctx, `location.protocol == "devtools:" ? location.href : ""`)
	if err == nil {
		err = cdp.Do(ctx, d.session, pagedomain.Navigate, pagedomain.NavigateParams{URL: strings.Replace(address, "&can_dock=true", "", 1)})
	}
	if err == nil {
		_, err = d.await(ctx, `location.search.includes("can_dock") ? "" : (DevToolsAPI.sendMessageToEmbedder("setIsDocked", [false], null), "asked")`)
	}
	return err
}

// await evaluates until it gets text. DevTools starts to load before any of its events can be asked for.
func (d *devTools) await(ctx context.Context, expression string) (string, error) {
	for ; ctx.Err() == nil; time.Sleep(retryPause) {
		if value, _ := evaluate(ctx, d.session, expression); value != "" {
			return value, nil
		}
	}
	return "", context.Cause(ctx)
}

// evaluate is for DevTools itself. Pages get only script/person.ts, in an isolated world.
func evaluate(ctx context.Context, devTools *cdp.Session, expression string) (value string, err error) {
	reply, err := cdp.Call(ctx, devTools, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, ReturnByValue: new(true)})
	if err == nil && reply.Result != nil {
		err = cdp.Decode(reply.Result.Value, &value)
	}
	return value, err
}

// fit does nothing while DevTools is closed.
func (d *devTools) fit(show api.Show) {
	if d == nil {
		return
	}
	viewport := viewportFor(show.DevTools, show.Scale, 1)
	d.size.Store(new(sizeOf(viewport)))
	cdp.Send(d.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: int64(viewport.Width), Height: int64(viewport.Height), DeviceScaleFactor: viewport.Scale,
	})
}

func (d *devTools) close() {
	if d.picture != nil {
		d.picture.stop()
	}
	cdp.Send(d.session.Conn().Root(), target.CloseTarget, target.CloseTargetParams{TargetID: d.target})
	d.session.Detach()
}

func (v *View) closeDevTools() {
	if v.devTools != nil {
		v.devTools.close()
		v.devTools = nil
	}
}
