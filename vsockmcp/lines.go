package vsockmcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// MaxMessage is the longest line that a client may send, in bytes.
const MaxMessage = 16 << 20

// Requests reads a client's messages, one a line. Unlike the SDK's reader, it
// outlives a bad line.
type Requests struct {
	reader *bufio.Reader
}

// NewRequests reads from r.
func NewRequests(r io.Reader) *Requests { return &Requests{reader: bufio.NewReader(r)} }

// BadLine is a line that was skipped, with the reply that its sender is owed.
type BadLine struct {
	id     json.RawMessage
	code   int64
	reason string
}

func (b *BadLine) Error() string { return b.reason }

// Reply returns a line with the JSON-RPC error.
func (b *BadLine) Reply() []byte {
	line, _ := json.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"` // MCP leaves out one that could not be read, where JSON-RPC has null
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", b.id, jsonrpc.Error{Code: b.code, Message: b.reason}})
	return append(line, '\n')
}

// Next returns the next message. After an error of type [*BadLine], reading can go on.
func (r *Requests) Next() (jsonrpc.Message, error) {
	line, err := r.nextLine()
	if err != nil {
		return nil, err
	}
	return decode(line)
}

// nextLine passes over blank lines, and returns one without its newline.
func (r *Requests) nextLine() ([]byte, error) {
	for {
		line, err := r.line()
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if err != nil || len(line) > 0 {
			return line, err
		}
	}
}

func decode(line []byte) (jsonrpc.Message, error) {
	// The SDK's decoder would ignore whatever follows the first value.
	if !json.Valid(line) {
		cause := json.Unmarshal(line, new(json.RawMessage))
		return nil, &BadLine{readEnvelope(line).id, jsonrpc.CodeParseError,
			fmt.Sprintf("The line is not JSON (%v). Send one JSON-RPC message a line.", cause)}
	}
	if line[0] != '{' {
		return nil, &BadLine{nil, jsonrpc.CodeInvalidRequest,
			"The line is not a JSON object. Send one JSON-RPC message a line."}
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return nil, &BadLine{readEnvelope(line).id, jsonrpc.CodeInvalidRequest,
			fmt.Sprintf(`The line is not a JSON-RPC message (%.200v). It needs "jsonrpc": "2.0" and a "method".`, err)}
	}
	return message, nil
}

func (r *Requests) line() ([]byte, error) {
	var line []byte
	for {
		chunk, err := r.reader.ReadSlice('\n')
		line = append(line, chunk...)
		more := errors.Is(err, bufio.ErrBufferFull)
		switch {
		case len(line) > MaxMessage:
			return nil, r.skip(line, more)
		case err == nil, errors.Is(err, io.EOF) && len(line) > 0:
			return line, nil
		case !more:
			return nil, err
		}
	}
}

// The TypeScript SDK writes the id after the parameters.
var trailingID = regexp.MustCompile(`"id"\s*:\s*(\d+|"[\w-]*")\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?}\s*$`)

// skip discards the rest of an oversized line, but finds its id, so that the
// sender does not wait for a reply for ever.
func (r *Requests) skip(start []byte, more bool) error {
	const edge = 512
	id := readEnvelope(start[:edge]).id
	tail := bytes.Clone(start[len(start)-edge:])
	for more {
		chunk, err := r.reader.ReadSlice('\n')
		tail = append(tail[:copy(tail, tail[len(tail)-edge:])], chunk...)
		more = errors.Is(err, bufio.ErrBufferFull)
	}
	if match := trailingID.FindSubmatch(tail); id == nil && match != nil && json.Valid(match[1]) {
		id = match[1]
	}
	return &BadLine{id, jsonrpc.CodeInvalidRequest,
		fmt.Sprintf("The message is larger than %d MiB. Send less, or put the data in a file and use browser_upload.", MaxMessage>>20)}
}
