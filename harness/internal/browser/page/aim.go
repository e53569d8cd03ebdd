package page

import (
	"context"
	"fmt"
)

// need is what an action requires of its element.
type need struct {
	Enabled bool   `json:"enabled"`
	Writes  bool   `json:"writes"`
	Guarded bool   `json:"guarded"`
	Scroll  bool   `json:"scroll"`
	Beneath bool   `json:"beneath"`
	At      *Point `json:"at,omitempty"`
}

// target is an element that has passed the checks.
type target struct {
	Element
	name  string
	point Point // In the tab's view.
	armed []*document
}

// aim checks the element and the frames around it, scrolling as needed. The caller disarms the target.
func (e Element) aim(ctx context.Context, n need) (target, error) {
	n.At = e.at
	t, outerObstacle, err := e.aimOnce(ctx, n)
	if outerObstacle && e.at == nil {
		t.disarm()
		n.Scroll = true
		t, _, err = e.aimOnce(ctx, n)
	}
	if err != nil {
		t.disarm()
		return target{}, err
	}
	e.doc.page.host.BeforeInput(t.point)
	return t, nil
}

func (e Element) aimOnce(ctx context.Context, n need) (t target, outerObstacle bool, err error) {
	t = target{Element: e}
	if n.Guarded {
		t.armed = []*document{e.doc}
	}
	local, err := ask[struct {
		Name, Obstacle string
		Point          Point
	}](ctx, e.doc, "aim", e.id, n)
	if err != nil {
		return t, false, err
	}
	t.name = local.Name
	if local.Obstacle != "" {
		return t, false, t.blocked(local.Obstacle)
	}
	placed, err := e.doc.placement(ctx)
	if err != nil {
		return t, false, err
	}
	t.point = placed.apply(local.Point)
	for inner := e.doc; !inner.isTop(); {
		outer := inner.parent()
		if outer == nil {
			return t, false, Navigated
		}
		if _, err = outer.ownerOf(ctx, inner); err == nil {
			placed, err = outer.placement(ctx)
		}
		if err != nil {
			return t, false, err
		}
		if n.Guarded {
			t.armed = append(t.armed, outer)
		}
		why, err := ask[string](ctx, outer, "passTo", inner.frame.id, placed.inverse().apply(t.point), n.Guarded)
		if why != "" {
			err = t.blocked(why)
		}
		if err != nil {
			return t, why != "", err
		}
		inner = outer
	}
	return t, false, nil
}

func (t target) blocked(why string) error {
	return obstacle(t.doc.page.withRefs(fmt.Sprintf("Nothing was done: %s %s.", t.name, why)))
}

// disarm lets all input through again, even after a cancelled call.
func (t target) disarm() {
	for _, d := range t.armed {
		d.send("verdict")
	}
}
