package guest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
)

// Each stream that the client opens starts with a request and its reply, and
// then carries whatever bytes the operation defines.
type request struct {
	Op   string          `json:"op"`
	Args json.RawMessage `json:"args"`
}

type reply struct {
	Error    string          `json:"error,omitempty"`
	NotExist bool            `json:"notExist,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
}

const (
	// maxRequest leaves room for the longest command line that Linux accepts.
	maxRequest = 4 << 20
	// maxReply bounds every message that comes from an agent.
	maxReply = 16 << 10
)

// Error is a failure that the agent reported. The words are the guest's, so
// they are quoted wherever they are shown.
type Error struct {
	Text     string
	notExist bool
}

func (e *Error) Error() string { return fmt.Sprintf("the machine reports %.1000q", e.Text) }

// Is matches fs.ErrNotExist when the guest's error did.
func (e *Error) Is(target error) bool { return e.notExist && target == fs.ErrNotExist }

// writeMessage sends a value as JSON after its length.
func writeMessage(w io.Writer, message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	_, err = w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...))
	return err
}

// readMessage reads one message, and not a byte of what follows it.
func readMessage(r io.Reader, limit uint32, message any) error {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return err
	}
	if size > limit {
		return fmt.Errorf("a link message of %d bytes is over the limit of %d", size, limit)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return err
	}
	return json.Unmarshal(body, message)
}

// readReply decodes a reply into result, which may be nil.
func readReply(r io.Reader, result any) error {
	var answer reply
	if err := readMessage(r, maxReply, &answer); err != nil {
		return fmt.Errorf("the machine did not answer: %w", err)
	}
	if answer.Error != "" {
		return &Error{Text: answer.Error, notExist: answer.NotExist}
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(answer.Result, result)
}
