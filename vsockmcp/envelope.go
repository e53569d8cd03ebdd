package vsockmcp

import (
	"bytes"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

type envelope struct {
	id      json.RawMessage
	isReply bool
}

// readEnvelope reads as far as it can, and never into a result, which may be large.
func readEnvelope(line []byte) (e envelope) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return e
	}
	for {
		key, err := decoder.Token()
		if key == "result" || key == "error" {
			e.isReply = true
			return e
		}
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			return e
		}
		if key == "id" && (value[0] == '"' || value[0] == '-' || '0' <= value[0] && value[0] <= '9') {
			e.id = value
		}
	}
}

// parseID gives the zero id, which matches no call, for one that it cannot read.
func parseID(raw json.RawMessage) jsonrpc.ID {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	id, _ := jsonrpc.MakeID(value)
	return id
}

// Cancellation returns the call that a message cancels, if it is such a message.
func Cancellation(message jsonrpc.Message) (call jsonrpc.ID, ok bool) {
	request, _ := message.(*jsonrpc.Request)
	if request == nil || request.Method != "notifications/cancelled" {
		return call, false
	}
	var params struct{ RequestID json.RawMessage }
	_ = json.Unmarshal(request.Params, &params) // the server judges the message
	return parseID(params.RequestID), true
}
