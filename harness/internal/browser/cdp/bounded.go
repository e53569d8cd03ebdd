package cdp

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	// maxString is how much of one JSON string survives. Pictures, under the key "data", are kept whole.
	maxString = 256 << 10
	// maxMessage ends the connection. Shortened messages from a real Chromium stay far below it.
	maxMessage = 48 << 20
	// tightAfter and tightString keep a message of very many long strings below maxMessage.
	tightAfter  = 4 << 20
	tightString = 256

	cutOpen, cutClose = "…[", " bytes cut]"
	pictureKey        = `"data":"`
)

// Shortened splits a string from the browser into what was kept, and the
// number of bytes of its JSON form that the connection left out.
func Shortened(s string) (kept string, cut int) {
	rest, closed := strings.CutSuffix(s, cutClose)
	at := strings.LastIndex(rest, cutOpen)
	if !closed || at < 0 {
		return s, 0
	}
	cut, err := strconv.Atoi(rest[at+len(cutOpen):])
	if err != nil {
		return s, 0
	}
	return rest[:at], cut
}

// boundedReader shortens long JSON strings as they stream past, so that a page
// that logs or returns 20 MB costs the harness no more than one that logs little.
type boundedReader struct {
	source *bufio.Reader
	out    bytes.Buffer

	inMessage   bool
	messageSize int
	recent      uint64 // The last bytes outside a string's body, or of a short string.
	inString    bool
	escapeLeft  int // -1 right after a backslash, else the hex digits still to come.
	room        int
	cut         int
}

func newBoundedReader(source io.Reader) *boundedReader {
	return &boundedReader{source: bufio.NewReaderSize(source, maxString)}
}

func (r *boundedReader) Read(p []byte) (int, error) {
	for r.out.Len() == 0 {
		chunk, err := r.source.ReadSlice(0)
		switch {
		case len(chunk) == 0:
			return 0, err
		case err == nil && !r.inMessage:
			r.out.Write(chunk) // It fits the buffer, so none of its strings is too long.
		default:
			r.filter(chunk)
		}
		r.inMessage = err != nil
		if r.messageSize > maxMessage {
			return 0, fmt.Errorf("it sent a message of over %d MiB", maxMessage>>20)
		}
	}
	return r.out.Read(p)
}

func (r *boundedReader) filter(chunk []byte) {
	out := r.out.AvailableBuffer()
	for _, b := range chunk {
		r.recent = r.recent<<8 | uint64(b)
		switch {
		case b == 0:
			r.messageSize, r.inString, r.escapeLeft, r.cut = 0, false, 0, 0
		case !r.inString:
			if b == '"' {
				r.openString()
			}
		case b == '"' && r.escapeLeft == 0:
			if r.cut > 0 {
				out = fmt.Appendf(out, "%s%d%s", cutOpen, r.cut, cutClose)
			}
			r.inString, r.cut = false, 0
		case !r.keep(b):
			continue
		}
		r.messageSize++
		out = append(out, b)
	}
	r.out.Write(out)
}

func (r *boundedReader) openString() {
	r.inString = true
	switch {
	case r.endsWithPictureKey():
		r.room = maxMessage
	case r.messageSize > tightAfter:
		r.room = tightString
	default:
		r.room = maxString
	}
}

func (r *boundedReader) endsWithPictureKey() bool {
	var key uint64
	for i := range len(pictureKey) {
		key = key<<8 | uint64(pictureKey[i])
	}
	return r.recent == key
}

// keep follows one byte of a string's body. A cut never splits an escape or a character.
func (r *boundedReader) keep(b byte) bool {
	atBoundary := r.escapeLeft == 0 && b&0xC0 != 0x80
	switch {
	case r.escapeLeft < 0 && b == 'u':
		r.escapeLeft = 4
	case r.escapeLeft < 0:
		r.escapeLeft = 0
	case r.escapeLeft > 0:
		r.escapeLeft--
	case b == '\\':
		r.escapeLeft = -1
	}
	if r.cut > 0 || r.room <= 0 && atBoundary {
		r.cut++
		return false
	}
	r.room--
	return true
}
