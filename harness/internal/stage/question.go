package stage

import (
	"context"
	"errors"
	"time"
)

// askAgainWithin keeps a question up between two calls that ask it, since one
// call is shorter than many a sign-in. A Done in the gap answers the next call.
const askAgainWithin = 30 * time.Second

var errNoPane = errors.New("No pane is attached, so nobody can be asked. A person opens one with `porthole pane`.")

type question struct {
	message string
	// done is closed by the person's answer.
	done     chan struct{}
	answered bool
	waiting  int
	expiry   *time.Timer
}

// Ask shows a message, and waits for Done.
func (s *Stage) Ask(ctx context.Context, message string) error {
	var q *question
	var err error
	s.update(func() { q, err = s.pose(message) })
	if err != nil {
		return err
	}
	select {
	case <-q.done:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	s.update(func() {
		q.waiting--
		switch {
		case q.waiting > 0:
		case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
			q.expiry = time.AfterFunc(askAgainWithin, func() { s.update(func() { s.withdraw(q) }) })
		default:
			s.withdraw(q)
		}
	})
	return err
}

func (s *Stage) pose(message string) (*question, error) {
	q := s.question
	switch {
	case q != nil && q.message == message:
		if q.expiry != nil {
			q.expiry.Stop()
		}
	case q != nil && q.waiting > 0:
		return nil, errors.New("The person is being asked something else. Call again when that has been answered.")
	case !s.workspace.PaneAttached():
		return nil, errNoPane
	default:
		q = &question{message: message, done: make(chan struct{})}
		s.question = q
	}
	q.waiting++
	return q, nil
}

func (s *Stage) withdraw(q *question) {
	if s.question == q && q.waiting == 0 {
		s.question = nil
	}
}

// Done answers the question.
func (s *Stage) Done() {
	s.update(func() {
		if q := s.question; q != nil && !q.answered {
			q.answered = true
			close(q.done)
		}
	})
}

func (s *Stage) asking() string {
	if s.question == nil || s.question.answered {
		return ""
	}
	return s.question.message
}
