package lan

import "time"

// What one machine may take from the harness. Past a limit a connection is
// reset, and a datagram or a frame is dropped.
const (
	// Chromium itself opens at most 256 sockets for HTTP and 255 for WebSockets.
	maxConnections = 512
	maxUDPFlows    = 128
	maxLookups     = 128
	maxNames       = 4096

	// socketBuffer is the most that one connection holds in each direction.
	socketBuffer = 256 << 10

	maxQueuedFrames = 4096
	maxQueuedBytes  = 4 << 20

	dialTimeout   = 30 * time.Second
	lookupTimeout = 10 * time.Second
	// Behind a proxy the host's resolver may never answer for outside names.
	proxiedLookupTimeout = 2 * time.Second
	udpIdleTimeout       = time.Minute
)

// slots counts uses of something that is limited to its capacity.
type slots chan struct{}

func (s slots) take() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s slots) release() { <-s }
