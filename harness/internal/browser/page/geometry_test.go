package page

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/chromedp/cdproto/dom"
)

func TestProjectionMapsAViewOntoAnyConvexQuadAndBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	expectNear := func(got, wanted Point) {
		t.Helper()
		if !(math.Hypot(got.X-wanted.X, got.Y-wanted.Y) < 1e-6) {
			t.Fatalf("got %v, wanted %v", got, wanted)
		}
	}
	for range 1000 {
		size := Point{1 + 2000*random.Float64(), 1 + 2000*random.Float64()}
		// Points of an ellipse, in order, make a convex quad. Going the other way round mirrors it.
		var quad dom.Quad
		start, way := 7*random.Float64(), float64(2*random.IntN(2)-1)
		for corner := range 4 {
			angle := start + way*(float64(corner)*math.Pi/2+random.Float64())
			quad = append(quad, 500+400*math.Cos(angle), 300+150*math.Sin(angle))
		}
		placed := onto(size, quad)
		for i, corner := range []Point{{0, 0}, {size.X, 0}, size, {0, size.Y}} {
			expectNear(placed.apply(corner), Point{quad[2*i], quad[2*i+1]})
		}
		inside := Point{size.X * random.Float64(), size.Y * random.Float64()}
		expectNear(placed.inverse().apply(placed.apply(inside)), inside)
		expectNear(scaling(2, 3).after(placed).apply(inside), scaling(2, 3).apply(placed.apply(inside)))
	}
}
