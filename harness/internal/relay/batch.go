package relay

import (
	"bufio"
	"io"
	"net"
	"sync"
)

// maxBatch is yamux's window, so that a whole frame goes in one write.
const maxBatch = 256 << 10

// batching sits beneath yamux, which writes each header and each body by itself.
// Every write wakes five programs on its way through ssh, so those that come
// close together leave as one. Nothing waits for a timer.
type batching struct {
	io.Reader
	conn io.WriteCloser

	mu      sync.Mutex
	changed sync.Cond
	waiting []byte
	err     error
}

func newBatching(conn io.ReadWriteCloser) *batching {
	b := &batching{Reader: bufio.NewReaderSize(conn, maxBatch), conn: conn}
	b.changed.L = &b.mu
	go b.send()
	return b
}

func (b *batching) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.err == nil && len(b.waiting) >= maxBatch {
		b.changed.Wait()
	}
	if b.err != nil {
		return 0, b.err
	}
	b.waiting = append(b.waiting, p...)
	b.changed.Broadcast()
	return len(p), nil
}

func (b *batching) send() {
	for batch := b.take(nil); batch != nil; batch = b.take(batch) {
		if _, err := b.conn.Write(batch); err != nil {
			_ = b.Close() // The reader meets the failure.
		}
	}
}

// take trades a spent buffer for what is waiting. It returns nil after Close.
func (b *batching) take(spent []byte) (batch []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.err == nil && len(b.waiting) == 0 {
		b.changed.Wait()
	}
	if b.err != nil {
		return nil
	}
	batch, b.waiting = b.waiting, spent[:0]
	b.changed.Broadcast()
	return batch
}

// Close drops what has not left yet, as a cut connection does.
func (b *batching) Close() error {
	b.mu.Lock()
	b.err = net.ErrClosed
	b.changed.Broadcast()
	b.mu.Unlock()
	return b.conn.Close()
}
