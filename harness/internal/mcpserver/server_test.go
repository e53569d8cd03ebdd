package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"
)

type sessionFunc func(ctx context.Context, arguments string)

func (f sessionFunc) Call(ctx context.Context, _ string, arguments json.RawMessage) *mcp.CallToolResult {
	f(ctx, string(arguments))
	return &mcp.CallToolResult{}
}

// connect returns the client's end of a stream. done is closed when Serve has returned.
func connect(ctx context.Context, session sessionFunc) (client net.Conn, done chan struct{}) {
	client, stream := net.Pipe()
	done = make(chan struct{})
	server := New("1", "", []*mcp.Tool{{Name: "tool", InputSchema: map[string]any{"type": "object"}}})
	go func() {
		defer close(done)
		_ = server.Serve(ctx, stream, session)
	}()
	return client, done
}

func callLine(id int, tool string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"n":%[1]d}}}`+"\n", id, tool)
}

func TestAReconnectedClientNeedsNoInitializeAndOutlivesABadLine(t *testing.T) {
	g := NewWithT(t)
	client, _ := connect(t.Context(), func(context.Context, string) {})
	go fmt.Fprint(client, "oops\n", callLine(7, "tool"))
	replies := bufio.NewReader(client)
	g.Expect(replies.ReadString('\n')).To(ContainSubstring("not JSON"))
	g.Expect(replies.ReadString('\n')).To(HavePrefix(`{"jsonrpc":"2.0","id":7,"result"`))
}

func TestCallsStartInOrderRunTogetherAndEndWithTheStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, started, want := NewWithT(t), []string{}, []string{}
		client, done := connect(t.Context(), func(ctx context.Context, arguments string) {
			started = append(started, arguments)
			Queued(ctx)
			<-ctx.Done()
		})
		go func() { _, _ = io.Copy(io.Discard, client) }()
		var lines strings.Builder
		for id := range 200 {
			lines.WriteString(callLine(id, "tool") + callLine(1000+id, "unknown"))
			want = append(want, fmt.Sprintf(`{"n":%d}`, id))
		}
		fmt.Fprint(client, lines.String())
		synctest.Wait()
		g.Expect(started).To(Equal(want))

		g.Expect(client.Close()).To(Succeed())
		synctest.Wait()
		g.Expect(done).To(BeClosed())
	})
}

func TestACancelledCallGetsNoReplyAndFreesItsID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := connect(t.Context(), func(ctx context.Context, _ string) { <-ctx.Done() })
		fmt.Fprint(client, callLine(1, "tool"), `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`+"\n")
		synctest.Wait()
		fmt.Fprintln(client, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
		NewWithT(t).Expect(bufio.NewReader(client).ReadString('\n')).To(MatchJSON(`{"jsonrpc":"2.0","id":1,"result":{}}`))
	})
}

func TestAFloodOfCallsIsRefused(t *testing.T) {
	g := NewWithT(t)
	client, _ := connect(t.Context(), func(ctx context.Context, _ string) { <-ctx.Done() })
	go func() {
		fmt.Fprint(client, callLine(0, "tool"))
		for id := range maxCalls + 1 {
			fmt.Fprint(client, callLine(id, "tool"))
		}
	}()
	replies := bufio.NewReader(client)
	g.Expect(replies.ReadString('\n')).To(MatchRegexp(`"id":0,.*in flight already`))
	g.Expect(replies.ReadString('\n')).To(MatchRegexp(`"id":1000,.*Wait for some replies`))
}

func BenchmarkCall(b *testing.B) {
	client, _ := connect(b.Context(), func(context.Context, string) {})
	replies := bufio.NewReader(client)
	b.ReportAllocs()
	for id := 0; b.Loop(); id++ {
		fmt.Fprint(client, callLine(id, "tool"))
		if _, err := replies.ReadSlice('\n'); err != nil {
			b.Fatal(err)
		}
	}
}
