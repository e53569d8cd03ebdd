package browser

import (
	"testing"
	"time"
)

func timerEvent(name string, id int, atMillis int64, delay float64, once bool) (e traceEvent) {
	e.Name, e.Micros = name, atMillis*1000
	e.Args.Data.ID, e.Args.Data.Millis, e.Args.Data.SingleShot = id, delay, once
	return e
}

func TestWhenTheLastShortTimerIsDue(t *testing.T) {
	set := func(id int, at int64, delay float64) traceEvent {
		return timerEvent("TimerInstall", id, at, delay, true)
	}
	fired, removed := timerEvent("TimerFire", 1, 0, 0, false), timerEvent("TimerRemove", 1, 0, 0, false)
	tick := func(id int, at int64) traceEvent {
		e := timerEvent("TimerFire", id, at, 0, false)
		e.Lasted = 2000
		return e
	}
	for name, c := range map[string]struct {
		events []traceEvent
		want   time.Duration
	}{
		"a debounce, part of which has passed": {[]traceEvent{set(1, 0, 200), set(2, 50, 0)}, 150 * time.Millisecond},
		"a toast's long timer":                 {[]traceEvent{set(1, 0, 5000)}, 0},
		"one that fired, told out of order":    {[]traceEvent{fired, set(1, 0, 100)}, 0},
		"the page's own clock, twice":          {[]traceEvent{set(8, 1, 5), tick(7, 0), tick(8, 6), set(9, 7, 5)}, 0},
		"a debounce after the clock's tick":    {[]traceEvent{tick(7, 0), set(8, 1, 200), set(9, 3, 80)}, 80 * time.Millisecond},
		"one that the action's timer set":      {[]traceEvent{set(1, 0, 5), tick(1, 5), set(2, 6, 80)}, 80 * time.Millisecond},
		"one that was cleared":                 {[]traceEvent{set(1, 0, 100), removed}, 0},
		"an interval that has fired once":      {[]traceEvent{timerEvent("TimerInstall", 1, 0, 20, false), fired}, timerLimit},
	} {
		var book timerBook
		for _, e := range c.events {
			book.add(e)
		}
		if got := book.due(); got != c.want {
			t.Errorf("%s: due in %s, want %s", name, got, c.want)
		}
	}
}
