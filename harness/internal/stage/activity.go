package stage

import (
	"cmp"
	"encoding/json"

	"porthole/harness/api"
	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

const recentCalls = 8

// call is one of the agent's recent calls. It is put into words only when a pane asks.
type call struct {
	tool            string
	arguments       json.RawMessage
	running, failed bool
}

// maxArguments is the most that is kept of a call, for its subject.
const maxArguments = 8 << 10

// Began records a tool call, and reveals the browser unless the person has closed it.
func (s *Stage) Began(tool string, arguments json.RawMessage) (ended func(failed bool)) {
	c := &call{tool: text.Clip(tool, 40), running: true}
	if len(arguments) <= maxArguments {
		c.arguments = arguments
	}
	s.update(func() {
		s.calls = append(s.calls[max(len(s.calls)-recentCalls+1, 0):], c)
		s.working++
		s.open = s.open || !s.closedByPerson
	})
	return func(failed bool) {
		s.update(func() {
			c.running, c.failed = false, failed
			s.working--
		})
	}
}

// describe names what a call was about, and never what it typed: that may be a password.
func (c *call) describe() api.Activity {
	var about struct{ URL, Selector, Name, Path string }
	_ = json.Unmarshal(c.arguments, &about) // A call with bad arguments has no subject.
	subject := text.Clip(mask.Text(cmp.Or(about.URL, about.Selector, about.Name, about.Path)), 200)
	return api.Activity{Tool: c.tool, Subject: subject, Running: c.running, Failed: c.failed}
}
