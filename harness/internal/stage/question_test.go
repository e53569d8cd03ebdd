package stage

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

type attended struct{ Workspace }

func (attended) PaneAttached() bool { return true }

func askFor(t *testing.T, s *Stage, limit time.Duration, message string) error {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	return s.Ask(ctx, message)
}

func shownQuestion(s *Stage) string {
	state, _ := s.State()
	return state.Question
}

func TestDoneBetweenTwoCallsAnswersTheSecondAndNoLaterOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(attended{}, func() {})
		if err := askFor(t, s, time.Minute, "Sign in"); err == nil || shownQuestion(s) != "Sign in" {
			t.Fatalf("after the first call: %v, and the pane shows %q", err, shownQuestion(s))
		}
		s.Done()
		if err := askFor(t, s, time.Minute, "Sign in"); err != nil {
			t.Errorf("the Done was lost: %v", err)
		}
		if askFor(t, s, time.Minute, "Sign in") == nil {
			t.Error("one Done answered twice")
		}
		time.Sleep(askAgainWithin + time.Second)
		if shown := shownQuestion(s); shown != "" {
			t.Errorf("nobody waits for %q", shown)
		}
	})
}

func TestOneQuestionAtATimeAndCancellingWithdrawsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(attended{}, func() {})
		ctx, cancel := context.WithCancel(t.Context())
		go func() { _ = s.Ask(ctx, "First") }()
		synctest.Wait()
		if err := askFor(t, s, time.Minute, "Second"); err == nil || errors.Is(err, context.DeadlineExceeded) || shownQuestion(s) != "First" {
			t.Errorf("the second got %v, and the pane shows %q", err, shownQuestion(s))
		}
		cancel()
		synctest.Wait()
		if shown := shownQuestion(s); shown != "" {
			t.Errorf("the pane still shows %q", shown)
		}
	})
}
