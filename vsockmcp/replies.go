package vsockmcp

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// replies writes whole lines to a client, and gathers the replies to a batch into one.
type replies struct {
	mu      sync.Mutex
	out     io.Writer
	batches map[jsonrpc.ID]*batch // by each call that it waits for
}

type batch struct {
	owed  int
	lines [][]byte
}

// gather begins a batch, with the replies to those of its members that were no messages.
func (r *replies) gather(calls []jsonrpc.ID, refusals [][]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := &batch{lines: refusals}
	for _, id := range calls {
		if r.batches[id] == nil {
			r.batches[id] = b
			b.owed++
		}
	}
	r.sendIfWhole(b)
}

// answer sends the reply to a call. A cancelled call has a nil one.
func (r *replies) answer(id jsonrpc.ID, line []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.batches[id]
	if b == nil {
		r.write(line)
		return
	}
	delete(r.batches, id)
	if b.owed--; line != nil {
		b.lines = append(b.lines, line)
	}
	r.sendIfWhole(b)
}

// send passes on a line that answers no known call.
func (r *replies) send(line []byte) { r.answer(jsonrpc.ID{}, line) }

func (r *replies) sendIfWhole(b *batch) {
	if b.owed > 0 || len(b.lines) == 0 {
		return
	}
	for i, line := range b.lines {
		b.lines[i] = bytes.TrimSpace(line)
	}
	r.write(fmt.Appendf(nil, "[%s]\n", bytes.Join(b.lines, []byte(","))))
}

// A failed write means that the client has gone, and then its input ends too.
func (r *replies) write(line []byte) {
	if line != nil {
		_, _ = r.out.Write(line)
	}
}
