package page

import (
	"context"
	"fmt"
	"math"

	"github.com/chromedp/cdproto/input"

	"porthole/harness/internal/browser/cdp"
)

// dragSteps is enough moves for libraries that follow the pointer.
const dragSteps = 8

// dragging is a held left button. Once Chromium starts an HTML drag, it continues with drag events.
type dragging struct {
	page    *Page
	at      Point
	started chan *input.DragData
	data    *input.DragData
}

// Drag drags one element onto another.
func (p *Page) Drag(ctx context.Context, out *Outcome, from, to string) error {
	var destination target
	err := p.withElement(ctx, to, func(e Element) (err error) {
		destination = target{Element: e}
		destination.name, err = e.Name(ctx)
		return err
	})
	if err != nil {
		return err
	}
	// A zone that only shows during the drag is aimed at later.
	if shown, err := destination.aim(ctx, need{}); err == nil {
		destination = shown
	} else if !isObstacle(err) {
		return err
	}
	d := &dragging{page: p, started: make(chan *input.DragData, 1)}
	defer cdp.On(p.session, input.DragIntercepted, func(e input.EventDragIntercepted) {
		select {
		case d.started <- e.Data:
		default:
		}
	})()
	cdp.Send(p.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
	defer cdp.Send(p.session, input.SetInterceptDrags, input.SetInterceptDragsParams{})

	var source target
	if err := p.withElement(ctx, from, func(e Element) (err error) { source, err = d.press(ctx, e); return err }); err != nil {
		return err
	}
	before, _ := source.whereabouts(ctx) // Some libraries replace the element at the press.
	if err := d.carry(ctx, destination); err != nil {
		d.cancel()
		return err
	}
	out.Said = fmt.Sprintf("Dragged %s onto %s.", source.name, destination.name)
	out.Check = func(ctx context.Context) error { return d.check(ctx, out, source, destination, before) }
	if d.data == nil {
		return delivered(ctx, d.release())
	}
	destination.doc.send("verdict")
	return delivered(ctx, d.sendDrag("drop"))
}

// whereabouts is an element's place among its parent's children.
type whereabouts struct {
	Parent, Place int
	Name          string
}

func (e Element) whereabouts(ctx context.Context) (whereabouts, error) {
	return ask[whereabouts](ctx, e.doc, "whereabouts", e.id)
}

func (d *dragging) press(ctx context.Context, e Element) (target, error) {
	t, err := e.aim(ctx, need{Enabled: true, Guarded: true})
	if err != nil {
		return t, err
	}
	defer t.disarm()
	if err := t.moveOnto(ctx); err != nil {
		return t, err
	}
	d.at = t.point
	err = delivered(ctx, d.page.sendMouse("mousePressed", d.at, leftClick(), 1, 1))
	if err == nil {
		var v verdict
		if v, err = ask[verdict](ctx, e.doc, "verdict"); err == nil && !v.Pressed && !v.Blind {
			err = t.blocked("moves away from the pointer")
		}
	}
	if err != nil {
		d.release()
	}
	return t, err
}

// carry takes the held element to the destination. Lists make room as soon as a drag starts,
// so a destination that is in view is aimed at where it was before.
func (d *dragging) carry(ctx context.Context, destination target) error {
	box, err := destination.Box(ctx)
	if err != nil && !isObstacle(err) {
		return err
	}
	goal := destination
	inView := goal.point.X > box.X && goal.point.X < box.X+box.Width && goal.point.Y > box.Y && goal.point.Y < box.Y+box.Height
	// Some libraries start only after the button has been held for a moment.
	if err := d.page.host.Settle(ctx); err != nil {
		return err
	}
	heading := Point{1, 0}
	if inView && goal.point != d.at {
		length := math.Hypot(goal.point.X-d.at.X, goal.point.Y-d.at.Y)
		heading = Point{(goal.point.X - d.at.X) / length, (goal.point.Y - d.at.Y) / length}
	}
	if err := d.glide(ctx, Point{d.at.X + 12*heading.X, d.at.Y + 12*heading.Y}, 3); err != nil {
		return err
	}
	if !inView {
		err := d.page.until(ctx, Patience, func() (err error) {
			goal, err = destination.aim(ctx, need{Beneath: true})
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := d.glide(ctx, goal.point, dragSteps); err != nil {
		return err
	}
	if err := d.page.host.Settle(ctx); err != nil {
		return err
	}
	return d.glide(ctx, goal.point, 1)
}

// glide moves in a straight line. Each move is answered after a frame, which lets the page follow.
func (d *dragging) glide(ctx context.Context, to Point, steps int) error {
	from := d.at
	for step := 1; step <= steps; step++ {
		part := float64(step) / float64(steps)
		d.at = Point{from.X + (to.X-from.X)*part, from.Y + (to.Y-from.Y)*part}
		kind := input.DispatchDragEventType("dragOver")
		select {
		case d.data = <-d.started:
			kind = "dragEnter"
		default:
		}
		var moved ack
		if d.data != nil {
			moved = d.sendDrag(kind)
		} else {
			moved = d.page.sendMouse("mouseMoved", d.at, leftClick(), 1, 0)
		}
		if err := delivered(ctx, moved); err != nil {
			return err
		}
	}
	return nil
}

func (d *dragging) sendDrag(kind input.DispatchDragEventType) ack {
	return cdp.Send(d.page.session, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: d.at.X, Y: d.at.Y, Data: d.data})
}

func (d *dragging) release() ack { return d.page.sendMouse("mouseReleased", d.at, leftClick(), 0, 1) }

// cancel lets go without dropping. Escape is how pointer-driven libraries are told that.
func (d *dragging) cancel() {
	if d.data != nil {
		d.sendDrag("dragCancel")
		return
	}
	d.page.sendChord(mustChord("Escape"))
	d.release()
}

// check takes a move for proof, since a list that sorts during the drag may never see a drop.
func (d *dragging) check(ctx context.Context, out *Outcome, source, destination target, before whereabouts) error {
	if now, err := source.whereabouts(ctx); err == nil && before.Parent != 0 && (now.Parent != before.Parent || now.Place != before.Place) {
		out.Said, out.Quiet = fmt.Sprintf("%s It is now number %d in %s.", out.Said, now.Place, now.Name), true
		return nil
	}
	if d.data == nil {
		return nil
	}
	v, err := ask[verdict](ctx, destination.doc, "verdict")
	if err == nil && !v.Dropped {
		return fmt.Errorf("%s did not accept the drop of %s. Drop it on an element that handles dragover.", destination.name, source.name)
	}
	return err
}
