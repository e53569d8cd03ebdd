package vsockmcp

import (
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// checkEvery is how often a server that owes a reply is checked for being frozen.
const checkEvery = 2 * time.Second

// stream is one connection to the server, with the calls that it has yet to answer.
type stream struct {
	conn  io.ReadWriteCloser
	ended chan struct{}
	// nextCheck runs while calls are in flight.
	nextCheck *time.Timer

	mu       sync.Mutex
	inFlight map[jsonrpc.ID]string // to the method; nil once dropped
	draining bool
	frozen   error
}

func newStream(conn io.ReadWriteCloser, checkAwake func() error) *stream {
	s := &stream{conn: conn, inFlight: map[jsonrpc.ID]string{}, ended: make(chan struct{})}
	s.nextCheck = time.AfterFunc(checkEvery, func() { s.checked(checkAwake()) })
	s.nextCheck.Stop()
	return s
}

func (s *stream) checked(frozen error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(s.inFlight) == 0:
	case frozen != nil:
		s.frozen = frozen
		_ = s.conn.Close()
	default:
		s.nextCheck.Reset(checkEvery)
	}
}

// send reports whether the stream has taken on the duty to answer. If not, the
// server has not seen the call.
func (s *stream) send(request *jsonrpc.Request, line []byte) bool {
	s.mu.Lock()
	if s.inFlight == nil {
		s.mu.Unlock()
		return false
	}
	if request.Method != "subscriptions/listen" { // it lasts as long as the stream
		if len(s.inFlight) == 0 {
			s.nextCheck.Reset(checkEvery)
		}
		s.inFlight[request.ID] = request.Method
	}
	s.mu.Unlock()
	if n, err := s.conn.Write(line); err != nil && n == 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		alreadyFailed := s.inFlight == nil
		delete(s.inFlight, request.ID)
		return alreadyFailed
	}
	return true
}

func (s *stream) settle(id jsonrpc.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.inFlight, id)
	s.restIfAnswered()
}

func (s *stream) drain() {
	s.mu.Lock()
	s.draining = true
	s.restIfAnswered()
	s.mu.Unlock()
	<-s.ended
}

func (s *stream) restIfAnswered() {
	if len(s.inFlight) > 0 {
		return
	}
	s.nextCheck.Stop()
	if s.draining {
		_ = s.conn.Close()
	}
}

// drop returns the unanswered calls, and the finding of the check that ended the stream, if one did.
func (s *stream) drop() (unanswered map[jsonrpc.ID]string, frozen error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	unanswered, s.inFlight = s.inFlight, nil
	s.nextCheck.Stop()
	_ = s.conn.Close()
	return unanswered, s.frozen
}
