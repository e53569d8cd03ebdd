package page

import (
	"context"
	"math"

	"porthole/harness/internal/browser/picture"
)

// Scene measures the page for a screenshot of its view, of the whole of it, or of the selector's element.
func (p *Page) Scene(ctx context.Context, selector string, whole bool) (scene picture.Scene, err error) {
	if selector == "" {
		err = p.until(ctx, Patience, func() (err error) {
			scene, err = p.scene(ctx, whole)
			return err
		})
		return scene, err
	}
	err = p.withElement(ctx, selector, func(e Element) (err error) {
		scene, err = e.scene(ctx)
		return err
	})
	return scene, err
}

func (p *Page) scene(ctx context.Context, whole bool) (picture.Scene, error) {
	top, err := p.top()
	if err != nil {
		return picture.Scene{}, err
	}
	scene, err := ask[picture.Scene](ctx, top, "scene", whole)
	scene.Session, scene.Unshown = p.session, p.withRefs(scene.Unshown)
	return scene, err
}

func (e Element) scene(ctx context.Context) (picture.Scene, error) {
	hidden, err := ask[string](ctx, e.doc, "expose", e.id)
	if err != nil {
		return picture.Scene{}, err
	}
	if hidden != "" {
		return picture.Scene{}, notYet("%s is hidden, so there is nothing to show. browser_inspect says why.", e.doc.page.withRefs(hidden))
	}
	// A scroll reaches the frames around a cross-site one a moment later.
	for outer := e.doc.parent(); outer != nil; outer = outer.parent() {
		if _, err := ask[any](ctx, outer, "nextFrame"); err != nil {
			return picture.Scene{}, err
		}
	}
	box, err := e.Box(ctx)
	if err != nil {
		return picture.Scene{}, err
	}
	unshown, err := ask[string](ctx, e.doc, "unshown", e.id)
	if err != nil {
		return picture.Scene{}, err
	}
	scene, err := e.doc.page.scene(ctx, true)
	scene.Unshown = e.doc.page.withRefs(unshown)
	x, y := box.X+float64(scene.View.X), box.Y+float64(scene.View.Y)
	left, top := max(int(math.Round(x)), 0), max(int(math.Round(y)), 0)
	right, bottom := min(int(math.Round(x+box.Width)), scene.Subject.Width), min(int(math.Round(y+box.Height)), scene.Subject.Height)
	scene.Subject = picture.Area{X: left, Y: top, Width: right - left, Height: bottom - top}
	return scene, err
}

// Redrawn waits for the next frame, by which the page has heard of a new size or colour scheme.
func (p *Page) Redrawn(ctx context.Context) error {
	if top, err := p.top(); err == nil {
		if _, err = ask[any](ctx, top, "nextFrame"); !IsGone(err) {
			return err
		}
	}
	return nil
}
