package trace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

const maxArgumentBytes = 8 << 10

// Call is one tool call as it is stored. No secret that masking finds reaches the disk.
type Call struct {
	Began     time.Time     `json:"began"`
	Took      time.Duration `json:"took"`
	Tool      string        `json:"tool"`
	Arguments string        `json:"arguments,omitempty"`
	Failed    bool          `json:"failed,omitempty"`
	Reply     string        `json:"reply,omitempty"`
	Image     []byte        `json:"image,omitempty"`
	// Console and Failures are what the tab logged since the call before.
	Console  string `json:"console,omitempty"`
	Failures string `json:"failures,omitempty"`
}

// NewCall describes a call that has just ended.
func NewCall(began time.Time, tool string, arguments json.RawMessage, result *mcp.CallToolResult) Call {
	call := Call{Began: began, Took: time.Since(began), Tool: text.Clip(tool, 100), Failed: result.IsError}
	var texts []string
	for _, block := range result.Content {
		switch block := block.(type) {
		case *mcp.TextContent:
			texts = append(texts, block.Text)
		case *mcp.ImageContent:
			call.Image = block.Data
		}
	}
	call.Reply = mask.Text(strings.Join(texts, "\n"))
	call.Arguments = maskedArguments(tool, arguments, call.Reply)
	return call
}

func maskedArguments(tool string, arguments json.RawMessage, reply string) string {
	var decoded map[string]any
	if json.Unmarshal(arguments, &decoded) != nil || len(decoded) == 0 {
		return ""
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(masked(decoded, tool, reply)) // It came from JSON.
	return text.Clip(mask.Text(text.Prefix(out.String(), 2*maxArgumentBytes)), maxArgumentBytes)
}

// masked hides what was typed, unless the reply shows it. Only the
// reply knows whether a field takes a password, and a failed call not even that.
func masked(value any, action, reply string) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = masked(item, action, reply)
		}
	case map[string]any:
		if step, isStep := value["action"].(string); isStep {
			action = step
		}
		for key, item := range value {
			if isTyped(key, action) && item != "" && !strings.Contains(reply, text.Quote(fmt.Sprint(item), maxArgumentBytes)) {
				item = mask.Masked
			}
			value[key] = masked(item, action, reply)
		}
	case string:
		var steps []any // Some clients send a list as a string of JSON.
		if json.Unmarshal([]byte(value), &steps) == nil && steps != nil {
			return masked(steps, action, reply)
		}
		return mask.Text(value)
	}
	return value
}

func isTyped(key, action string) bool {
	action = strings.TrimPrefix(action, "browser_")
	return (key == "value" || key == "text") && action != "wait_for" && action != "press_key"
}

// HasProblems reports whether the page logged an error or a request failed.
func (c Call) HasProblems() bool {
	return c.Failures != "" || strings.Contains("\n"+c.Console, "\n[error] ")
}
