package page

import (
	"context"

	"github.com/chromedp/cdproto/dom"

	"porthole/harness/internal/browser/cdp"
)

// Point is a position in CSS pixels from the top left of a view.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Box is a rectangle of the tab's view.
type Box struct{ X, Y, Width, Height float64 }

// projection maps one plane to another, under any CSS transform, perspective included.
type projection [3][3]float64

func scaling(x, y float64) projection { return projection{{x}, {0, y}, {0, 0, 1}} }

// onto maps a view of this size to a quad, whose corners go clockwise from the view's top left.
func onto(size Point, q dom.Quad) projection {
	x0, y0, x1, y1, x2, y2, x3, y3 := q[0], q[1], q[2], q[3], q[4], q[5], q[6], q[7]
	skewX, skewY := x0-x1+x2-x3, y0-y1+y2-y3
	area := (x1-x2)*(y3-y2) - (x3-x2)*(y1-y2)
	g := (skewX*(y3-y2) - (x3-x2)*skewY) / area
	h := ((x1-x2)*skewY - skewX*(y1-y2)) / area
	unitSquare := projection{{x1 - x0 + g*x1, x3 - x0 + h*x3, x0}, {y1 - y0 + g*y1, y3 - y0 + h*y3, y0}, {g, h, 1}}
	return unitSquare.after(scaling(1/size.X, 1/size.Y))
}

func (m projection) after(first projection) (both projection) {
	for row := range 3 {
		for column := range 3 {
			for k := range 3 {
				both[row][column] += m[row][k] * first[k][column]
			}
		}
	}
	return both
}

// inverse is the adjugate, since a projection's scale does not matter.
func (m projection) inverse() (inverse projection) {
	for row := range 3 {
		for column := range 3 {
			r1, r2, c1, c2 := (column+1)%3, (column+2)%3, (row+1)%3, (row+2)%3
			inverse[row][column] = m[r1][c1]*m[r2][c2] - m[r1][c2]*m[r2][c1]
		}
	}
	return inverse
}

func (m projection) apply(p Point) Point {
	w := m[2][0]*p.X + m[2][1]*p.Y + m[2][2]
	return Point{(m[0][0]*p.X + m[0][1]*p.Y + m[0][2]) / w, (m[1][0]*p.X + m[1][1]*p.Y + m[1][2]) / w}
}

// placement maps the document's view to the tab's.
func (d *document) placement(ctx context.Context) (projection, error) {
	if d.isTop() {
		return scaling(1, 1), nil
	}
	const hidden = obstacle("The element's frame is hidden.")
	parent := d.parent()
	if parent == nil {
		return projection{}, Navigated
	}
	owner, err := parent.ownerOf(ctx, d)
	if err != nil {
		return projection{}, err
	}
	size, err := ask[Point](ctx, d, "view")
	if err != nil {
		return projection{}, err
	}
	box, err := wait(ctx, parent, cdp.Send(parent.session, dom.GetBoxModel, dom.GetBoxModelParams{BackendNodeID: owner}))
	if err != nil || box.Model == nil || len(box.Model.Content) != 8 || size.X*size.Y == 0 {
		return projection{}, hidden
	}
	q := box.Model.Content
	if (q[2]-q[0])*(q[7]-q[1]) == (q[6]-q[0])*(q[3]-q[1]) {
		return projection{}, hidden
	}
	// DevTools measures from the outermost frame of the same process.
	for outer := parent.parent(); outer != nil && outer.session == parent.session; outer = outer.parent() {
		parent = outer
	}
	placed, err := parent.placement(ctx)
	return placed.after(onto(size, q)), err
}

// Box returns the upright rectangle around the element, in the tab's view.
func (e Element) Box(ctx context.Context) (Box, error) {
	placed, err := e.doc.placement(ctx)
	if err != nil {
		return Box{}, err
	}
	corners, err := ask[[4]Point](ctx, e.doc, "corners", e.id)
	least := placed.apply(corners[0])
	most := least
	for _, corner := range corners {
		p := placed.apply(corner)
		least, most = Point{min(least.X, p.X), min(least.Y, p.Y)}, Point{max(most.X, p.X), max(most.Y, p.Y)}
	}
	return Box{least.X, least.Y, most.X - least.X, most.Y - least.Y}, err
}
