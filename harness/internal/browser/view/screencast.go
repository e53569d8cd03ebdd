package view

import (
	"context"
	"math"
	"sync"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"porthole/harness/api"
	"porthole/harness/internal/browser/cdp"
)

const (
	sharpQuality = 80
	// While the wheel turns, pictures are coarser. Without a GPU, one of 1280×800 costs Chromium
	// about 35 ms of processor time, and one of this many pixels 20 ms.
	coarseQuality = 60
	coarsePixels  = 560_000
	// sharpenAfter is how long after the wheel's last turn the sharp picture is asked for.
	sharpenAfter = 150 * time.Millisecond

	// framesInFlight lets Chromium encode one frame while the last is on its way.
	framesInFlight = 2
	retryPause     = 50 * time.Millisecond
	restartAfter   = 300 * time.Millisecond
	maxFrameBytes  = 16 << 20
)

// screencast keeps the newest picture of one session. Chromium is told to go on
// only when a pane takes a picture, so a slow pane lowers the frame rate and
// costs the browser nothing.
type screencast struct {
	session *cdp.Session
	surface api.Surface
	// withSize calls its argument with the size that the pictures should have, if they may be resized now.
	withSize    func(func(api.Size))
	arrived     func()
	stopHearing func()

	mu      sync.Mutex
	stopped bool
	// coarse is set while the pictures are, and ends that.
	coarse *time.Timer
	// starts tells the attempts of the latest start from those of earlier ones.
	starts int
	// lastNews is the time of the last start or frame, and restarts counts the starts since a right frame.
	lastNews time.Time
	restarts int
	// confirmed is set once the picture has been asked for again at its present size.
	confirmed bool
	newest    *api.Frame
	unacked   []int64
}

func startScreencast(session *cdp.Session, surface api.Surface, withSize func(func(api.Size)), arrived func()) *screencast {
	s := &screencast{session: session, surface: surface, withSize: withSize, arrived: arrived}
	s.stopHearing = cdp.On(session, page.ScreencastFrame, s.receive)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.startSharp()
	return s
}

// start tries until it works, since Chromium refuses while the tab is between two documents. The caller holds the lock.
func (s *screencast) start(params page.StartScreencastParams) {
	if s.stopped {
		return
	}
	s.starts, s.lastNews = s.starts+1, time.Now()
	params.Format, params.MaxFramesInFlight, params.SendLastFrame = page.StartScreencastFormatJpeg, framesInFlight, new(true)
	cdp.Send(s.session, page.StopScreencast, cdp.Empty{})
	this, reply := s.starts, cdp.Send(s.session, page.StartScreencast, params)
	go func() {
		if _, err := reply.Wait(context.Background()); err == nil {
			return
		}
		time.Sleep(retryPause)
		s.mu.Lock()
		defer s.mu.Unlock()
		if this == s.starts {
			s.start(params)
		}
	}()
}

// hurry trades sharpness for frame rate, until it has not been called for a moment.
func (s *screencast) hurry() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.coarse != nil {
		s.coarse.Reset(sharpenAfter)
		return
	}
	if s.newest == nil {
		return
	}
	width := math.Sqrt(coarsePixels * s.newest.Width / max(s.newest.Height, 1))
	s.start(page.StartScreencastParams{Quality: new(int64(coarseQuality)), MaxWidth: int64(width)})
	s.coarse = time.AfterFunc(sharpenAfter, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.coarse = nil
		s.startSharp()
	})
}

func (s *screencast) startSharp() {
	s.start(page.StartScreencastParams{Quality: new(int64(sharpQuality))})
}

func (s *screencast) stop() {
	s.stopHearing()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	cdp.Send(s.session, page.StopScreencast, cdp.Empty{})
}

func (s *screencast) receive(event page.EventScreencastFrame) {
	shape := event.Metadata
	if shape == nil || len(event.Data) > maxFrameBytes {
		return
	}
	s.mu.Lock()
	s.newest = &api.Frame{Surface: s.surface, Width: shape.DeviceWidth, Height: shape.DeviceHeight, PageScale: shape.PageScaleFactor, JPEG: event.Data}
	s.lastNews = time.Now()
	// Any before these belong to an earlier start.
	s.unacked = append(s.unacked[max(len(s.unacked)-2*framesInFlight, 0):], event.SessionID)
	s.mu.Unlock()
	s.arrived()
}

// take returns the newest picture unless that is had, and asks Chromium for more.
func (s *screencast) take(had *api.Frame) *api.Frame {
	defer s.mend()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.newest == nil || s.newest == had {
		return nil
	}
	for _, id := range s.unacked {
		cdp.Send(s.session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: id})
	}
	s.unacked = s.unacked[:0]
	return s.newest
}

// mend repairs a picture of the wrong size. Chromium's own window layout resizes
// a tab's picture, but not its viewport, whenever the find bar or a bubble comes
// or goes. And it may drop the frame that follows a resize, which on a still
// page is the last: only a new start brings another.
func (s *screencast) mend() {
	s.withSize(func(want api.Size) {
		s.mu.Lock()
		defer s.mu.Unlock()
		frame := s.newest
		if frame != nil && math.Hypot(frame.Width-float64(want.Width), frame.Height-float64(want.Height)) < 1.5 {
			s.restarts = 0
			// The first frame of a new size can be blank, and on a still page it may be the only one.
			if !s.confirmed && s.coarse == nil && time.Since(s.lastNews) > restartAfter {
				s.confirmed = true
				s.startSharp()
			}
			return
		}
		s.confirmed = false
		resizePicture(s.session, want)
		// The wait doubles, so that a slow machine gets to finish a frame.
		if s.coarse == nil && time.Since(s.lastNews) > restartAfter<<min(s.restarts, 6) {
			s.restarts++
			s.startSharp()
		}
	})
}

// resizePicture uses a command that is deprecated, so cdproto lacks it, but no other leaves the viewport alone.
func resizePicture(session *cdp.Session, size api.Size) {
	cdp.Send(session, protocol.Command[api.Size, cdp.Empty]{Method: "Emulation.setVisibleSize"}, size)
}
