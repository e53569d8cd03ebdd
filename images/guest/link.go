package guest

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"github.com/hashicorp/yamux"
)

const (
	// maxStreams ends a link that has more open. Each stream buffers at most
	// yamux's window of 256 KiB, which bounds what a guest can make the harness hold.
	maxStreams = 512
	// maxConnections is how many accepted connections an honest agent carries
	// at once. The rest of maxStreams is for the harness's own requests.
	maxConnections = 384
)

// linkConfig has no keepalive and no deadline for opening a stream, since
// either would drop a paused machine.
func linkConfig(writeTimeout time.Duration) *yamux.Config {
	config := yamux.DefaultConfig()
	config.AcceptBacklog = maxStreams + 1 // so that the one too many is seen
	config.EnableKeepAlive = false
	config.StreamOpenTimeout = 0
	config.StreamCloseTimeout = 2 * time.Minute
	config.ConnectionWriteTimeout = writeTimeout
	config.LogOutput = io.Discard
	return config
}

// The parts of yamux's frame header that wire looks at, from its spec.md.
const (
	frameHeaderSize = 12
	frameTypeData   = 0
	frameTypePing   = 2
)

type frameHeader []byte

func (h frameHeader) kind() byte { return h[1] }

func (h frameHeader) bodySize() int64 {
	if h.kind() != frameTypeData {
		return 0
	}
	return int64(binary.BigEndian.Uint32(h[8:]))
}

// maxFrameSize follows from the window, which no frame's body may exceed.
const maxFrameSize = frameHeaderSize + 256<<10

var errBadFrame = errors.New("the link carries no pings and no oversized frames")

// wire sits beneath yamux, and mends three of its habits. It joins a frame's
// header and body in one write, so that a CDP call wakes the peer once. It
// refuses pings, for each of which yamux starts a goroutine without bound. And
// it passes on whole frames only: while yamux waits for the rest of one, it
// holds a lock that no deadline breaks.
type wire struct {
	link   io.Closer
	in     *bufio.Reader
	out    io.Writer
	unread int    // bytes left of the frame being read
	held   []byte // a header that waits for its body
}

func newWire(link io.ReadWriteCloser) *wire {
	both := directly(link)
	return &wire{link: link, in: bufio.NewReaderSize(both, maxFrameSize), out: both}
}

func (w *wire) Read(p []byte) (int, error) {
	if w.unread == 0 {
		header, err := w.in.Peek(frameHeaderSize)
		if err != nil {
			return 0, err
		}
		size := frameHeaderSize + frameHeader(header).bodySize()
		if frameHeader(header).kind() == frameTypePing || size > maxFrameSize {
			return 0, errBadFrame
		}
		if _, err := w.in.Peek(int(size)); err != nil {
			return 0, err
		}
		w.unread = int(size)
	}
	n, err := w.in.Read(p[:min(len(p), w.unread)])
	w.unread -= n
	return n, err
}

// Write relies on yamux writing each header, and then its body, whole and
// from one goroutine. A failure closes the link, and is left for the reader to
// meet, for the reason that Client.Close gives.
func (w *wire) Write(p []byte) (int, error) {
	waitsForBody := len(w.held) == 0 && frameHeader(p).bodySize() > 0
	w.held = append(w.held, p...)
	if waitsForBody {
		return len(p), nil
	}
	if _, err := w.out.Write(w.held); err != nil {
		_ = w.link.Close()
	}
	w.held = w.held[:0]
	return len(p), nil
}

func (w *wire) Close() error { return w.link.Close() }
