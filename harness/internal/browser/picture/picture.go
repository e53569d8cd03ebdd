// Package picture takes screenshots. One pixel of a picture is one CSS pixel,
// whatever the screen's density, so a point in it can be given as xy=.
package picture

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/page"

	"porthole/harness/internal/browser/cdp"
)

// What every MCP client accepts.
const maxSide, maxBytes = 2000, 700_000

const bestQuality = 80

// Area is a rectangle in CSS pixels from the top left of the page.
type Area struct{ X, Y, Width, Height int }

func (a Area) holds(b Area) bool {
	return b.X >= a.X && b.Y >= a.Y && b.X+b.Width <= a.X+a.Width && b.Y+b.Height <= a.Y+a.Height
}

// rows returns a part of the area, of at most height.
func (a Area) rows(from, height int) Area {
	return Area{a.X, a.Y + from, a.Width, min(height, a.Height-from)}
}

// Scene is a tab as it stands, and the part of it to be pictured.
type Scene struct {
	Session *cdp.Session `json:"-"`
	View    Area
	Subject Area
	// Density is the device's pixels for each CSS pixel, and Zoom the pinch zoom.
	Density, Zoom float64
	// Unshown names an area of the subject that scrolls by itself.
	Unshown string
	Early   Early `json:"-"`
}

// Early is a picture of the plain view that was asked for before the scene was known.
type Early struct {
	reply *cdp.Reply[page.CaptureScreenshotResult]
}

// Anticipate asks for the picture that is nearly always the one wanted. Each millisecond sooner may catch an earlier frame.
func Anticipate(s *cdp.Session) Early {
	return Early{new(cdp.Send(s, page.CaptureScreenshot, asJPEG(bestQuality)))}
}

func asJPEG(quality int64) page.CaptureScreenshotParams {
	return page.CaptureScreenshotParams{Format: "jpeg", Quality: &quality}
}

// isPlain reports whether Chromium's own picture of the view is that of the area, at that scale.
func (s Scene) isPlain(area Area, scale float64) bool {
	return area == s.View && scale == s.Density && s.Zoom == 1
}

// Slice is a JPEG of the subject from one row to another.
type Slice struct {
	JPEG     []byte
	From, To int
	Scale    float64
}

// Slice returns as much of the subject from offset down as fits a client.
func (s Scene) Slice(ctx context.Context, offset int) (Slice, error) {
	if s.Subject.Width < 1 || s.Subject.Height < 1 || s.Density <= 0 {
		return Slice{}, errors.New("There is nothing to show: it lies outside the page.")
	}
	if offset < 0 || offset >= s.Subject.Height {
		return Slice{}, fmt.Errorf("offset %d is outside the picture, which is %d px tall.", offset, s.Subject.Height)
	}
	fit := min(1, maxSide/float64(s.Subject.Width))
	area := s.Subject.rows(offset, int(maxSide/fit))
	if s.Early.reply != nil {
		// It is awaited even if it is of no use, since two captures at once spoil each other.
		if shot, err := s.Early.reply.Wait(ctx); err == nil && s.isPlain(area, fit) && len(shot.Data) <= maxBytes {
			return Slice{shot.Data, offset, offset + area.Height, fit}, nil
		}
	}
	for _, attempt := range []struct {
		quality int64
		scale   float64
	}{{bestQuality, fit}, {50, fit}, {35, fit * 0.7}, {35, fit * 0.35}} {
		data, err := s.capture(ctx, area, attempt.scale, asJPEG(attempt.quality))
		if err != nil || len(data) <= maxBytes {
			return Slice{data, offset, offset + area.Height, attempt.scale}, err
		}
	}
	return Slice{}, errors.New("The picture is too detailed to send. Give a selector for a part of it.")
}

func (s Scene) capture(ctx context.Context, area Area, scale float64, params page.CaptureScreenshotParams) ([]byte, error) {
	// A clip makes Chromium resize its surface and back, so the plain view goes without.
	if !s.isPlain(area, scale) {
		params.Clip = &page.Viewport{
			X: float64(area.X), Y: float64(area.Y), Width: float64(area.Width), Height: float64(area.Height), Scale: scale / s.Density,
		}
		params.CaptureBeyondViewport = new(!s.View.holds(area))
	}
	shot, err := cdp.Call(ctx, s.Session, page.CaptureScreenshot, params)
	if err != nil {
		return nil, fmt.Errorf("No screenshot was taken: %w", err)
	}
	return shot.Data, nil
}
