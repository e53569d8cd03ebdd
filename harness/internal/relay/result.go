package relay

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// toolResult crosses the link as a gob. As MCP's JSON, which is scanned once for each level
// of nesting, a screenshot would cost 5 ms. Only the remote side decodes a gob: it trusts the
// local one, which has a shell there.
type toolResult struct {
	Failed bool
	Blocks []block
}

// block is an image if it has a MIME type, and otherwise text.
type block struct {
	Text     string
	MIMEType string
	Image    []byte
}

func encodeResult(result *mcp.CallToolResult) ([]byte, error) {
	packed := toolResult{Failed: result.IsError}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			packed.Blocks = append(packed.Blocks, block{Text: content.Text})
		case *mcp.ImageContent:
			packed.Blocks = append(packed.Blocks, block{MIMEType: content.MIMEType, Image: content.Data})
		default:
			return nil, fmt.Errorf("the relay carries no %T", content)
		}
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(packed)
	return encoded.Bytes(), err
}

func decodeResult(encoded []byte) (*mcp.CallToolResult, error) {
	var packed toolResult
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&packed); err != nil {
		return nil, err
	}
	result := &mcp.CallToolResult{IsError: packed.Failed}
	for _, b := range packed.Blocks {
		var content mcp.Content = &mcp.TextContent{Text: b.Text}
		if b.MIMEType != "" {
			content = &mcp.ImageContent{MIMEType: b.MIMEType, Data: b.Image}
		}
		result.Content = append(result.Content, content)
	}
	return result, nil
}
