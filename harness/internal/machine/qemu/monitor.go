package qemu

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"sync"
	"time"
)

// monitor gives QEMU orders over QMP, one at a time.
type monitor struct {
	mu      sync.Mutex
	conn    net.Conn
	replies *json.Decoder
}

func newMonitor(conn net.Conn) *monitor { return &monitor{conn: conn, replies: json.NewDecoder(conn)} }

// execute waits for the reply even if ctx ends meanwhile, since one left unread would pass for the next.
func (m *monitor) execute(ctx context.Context, command string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	_ = m.conn.SetDeadline(time.Now().Add(time.Minute))
	err := json.NewEncoder(m.conn).Encode(map[string]string{"execute": command})
	for err == nil {
		// The greeting and the events have neither field.
		var reply struct {
			Return json.RawMessage
			Error  *struct{ Desc string }
		}
		err = m.replies.Decode(&reply)
		if reply.Error != nil {
			return fmt.Errorf("QEMU refuses %s: %s", command, reply.Error.Desc)
		}
		if reply.Return != nil {
			return nil
		}
	}
	return fmt.Errorf("QEMU does not answer %s: %w", command, err)
}
