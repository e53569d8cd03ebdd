// Package lifecycle decides when a workspace's browser is started, suspended,
// resumed and torn down.
package lifecycle

import "time"

// Phase is where a browser is in its life.
type Phase int

// The phases, in the order of a quiet life.
const (
	Absent Phase = iota
	Starting
	Running
	Suspended
)

// Timings are counted from the moment that a browser becomes hidden and idle.
type Timings struct {
	Suspend  time.Duration
	Teardown time.Duration
	// UnattendedTeardown replaces Teardown while an agent is connected and no
	// shell is attached: a long build must not cost the agent its login.
	UnattendedTeardown time.Duration
}

// Cause is why a browser ended.
type Cause string

// The causes of an ending.
const (
	Idle      Cause = "idle"
	Crashed   Cause = "crashed"
	Restarted Cause = "restarted"
	Closed    Cause = "closed"
)

type state struct {
	phase     Phase
	holds     int // calls in flight, and panes that show the browser
	agents    int
	shells    int
	idleSince time.Time
	doom      Cause // set when the browser must go, whoever holds it
}

type action int

const (
	rest action = iota
	resume
	suspend
	tearDown
)

// next returns what to do now. With rest, it also returns how long that stays
// true if nothing happens, or 0 for ever.
func (s state) next(now time.Time, timings Timings) (action, time.Duration) {
	switch {
	case s.phase == Absent || s.phase == Starting:
		return rest, 0
	case s.doom != "":
		return tearDown, 0
	case s.holds > 0 && s.phase == Suspended:
		return resume, 0
	case s.holds > 0:
		return rest, 0
	}

	idle, limit := now.Sub(s.idleSince), timings.Teardown
	if s.agents > 0 && s.shells == 0 {
		limit = max(limit, timings.UnattendedTeardown)
	}
	switch {
	case idle >= limit:
		return tearDown, 0
	case s.phase == Suspended:
		return rest, limit - idle
	case idle >= timings.Suspend:
		return suspend, 0
	default:
		return rest, min(timings.Suspend, limit) - idle
	}
}
