package trace

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/api"
)

func newCall(tool, arguments, reply string) Call {
	return NewCall(time.Now(), tool, json.RawMessage(arguments), &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: reply}}})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func started(t *testing.T) Recording {
	recording := Of(api.Home{Dir: t.TempDir()}, "id")
	must(t, recording.Start("shop"))
	return recording
}

func html(t *testing.T, recording Recording) string {
	t.Helper()
	report, err := recording.Open()
	must(t, err)
	defer report.Close()
	var out strings.Builder
	must(t, report.WriteHTML(&out))
	return out.String()
}

func TestTypedTextIsKeptOnlyIfTheReplyShowsIt(t *testing.T) {
	for _, c := range [][4]string{
		{"browser_fill", `{"value":"Ada"}`, `Filled with "Ada".`, `{"value":"Ada"}`},
		{"browser_fill", `{"value":"hunter2"}`, `Filled.`, `{"value":"***"}`},
		{"browser_type", `{"text":1234}`, `No such element.`, `{"text":"***"}`},
		{"browser_wait_for", `{"text":"Hello"}`, ``, `{"text":"Hello"}`},
		{"browser_navigate", `{"url":"http://a:b@c.test/?x&y"}`, ``, `{"url":"http://a:***@c.test/?x&y"}`},
		{"browser_fill", `{"password":"hunter2"}`, `Unknown argument.`, `{"password":"***"}`},
		{"browser_steps", `{"steps":"[{\"action\":\"fill\",\"value\":\"hunter2\"}]"}`, ``, `{"steps":[{"action":"fill","value":"***"}]}`},
		{"browser_steps", `{"steps":[{"action":"press_key","value":"Enter"}]}`, ``, `{"steps":[{"action":"press_key","value":"Enter"}]}`},
	} {
		if got := newCall(c[0], c[1], c[2]).Arguments; got != c[3] {
			t.Errorf("%s %s: got %s", c[0], c[1], got)
		}
	}
}

func TestAPagesTextStaysText(t *testing.T) {
	recording := started(t)
	call := newCall("<script>", `{"a":"<script>"}`, "</pre><script>")
	call.Console, call.Failures = "<script>", "<script>"
	must(t, recording.Add(call))
	if page := html(t, recording); strings.Contains(page, "<script") || strings.Count(page, "&lt;script&gt;") != 5 {
		t.Error(page)
	}
}

func TestACallCutByACrashCostsNoOther(t *testing.T) {
	recording := started(t)
	must(t, recording.Add(newCall("first", "", "")))
	info, err := os.Stat(recording.path)
	must(t, err)
	must(t, os.Truncate(recording.path, info.Size()-5))
	must(t, recording.Add(newCall("second", "", "")))
	if page := html(t, recording); !strings.Contains(page, "is damaged") || !strings.Contains(page, "second") {
		t.Error(page)
	}
}

func TestNothingIsAddedWhenOffOrFull(t *testing.T) {
	recording := started(t)
	if !recording.HasRoom() {
		t.Error("a new recording has no room")
	}
	wasNew := recording.IsNew()
	must(t, recording.Add(Call{}))
	if !wasNew || recording.IsNew() {
		t.Error("IsNew does not end with the first call")
	}
	must(t, os.Truncate(recording.path, maxBytes))
	if recording.HasRoom() {
		t.Error("a full recording has room")
	}
	must(t, recording.Stop())
	if err := recording.Add(Call{}); recording.HasRoom() || !errors.Is(err, ErrOff) {
		t.Errorf("after Stop, Add gave %v", err)
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	recording := started(t)
	must(t, os.WriteFile(recording.path, []byte(`{"version":2}`), 0o600))
	if _, err := recording.Open(); err == nil || !strings.Contains(err.Error(), "another version") {
		t.Errorf("got %v", err)
	}
}
