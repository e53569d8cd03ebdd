package cdp

import (
	"bufio"
	"errors"
	"io"
	"net"
	"testing"

	"github.com/chromedp/cdproto/page"
)

// answering returns a connection whose browser answers the first command with script.
func answering(t *testing.T, script string) *Conn {
	t.Helper()
	ours, theirs := net.Pipe()
	go func() {
		_, _ = bufio.NewReader(theirs).ReadBytes(0)
		_, _ = io.WriteString(theirs, script)
	}()
	conn := Open(ours)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestEventsAreHandledBeforeTheReplyBehindThem(t *testing.T) {
	conn := answering(t, `{"method":"Page.loadEventFired","params":{}}`+"\x00"+`{"id":1,"result":{"frameId":"f"}}`+"\x00")
	loaded := false
	On(conn.Root(), page.LoadEventFired, func(page.EventLoadEventFired) { loaded = true })
	result, err := Call(t.Context(), conn.Root(), page.Navigate, page.NavigateParams{})
	if err != nil || result.FrameID != "f" || !loaded {
		t.Fatalf("result %v, error %v, loaded %v", result, err, loaded)
	}
}

func TestAHostileBrowserEndsOnlyItsConnection(t *testing.T) {
	for _, script := range []string{"not json\x00", `{"method":"Page.frameNavigated","params":{}}` + "\x00"} {
		conn := answering(t, script)
		On(conn.Root(), page.FrameNavigated, func(e page.EventFrameNavigated) { t.Log(e.Frame.ID) })
		if err := Do(t.Context(), conn.Root(), page.Navigate, page.NavigateParams{}); !errors.Is(err, ErrClosed) {
			t.Errorf("%q: %v", script, err)
		}
	}
}
