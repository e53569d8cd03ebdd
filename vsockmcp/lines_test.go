package vsockmcp

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const goodLine = `{"jsonrpc":"2.0","id":99,"method":"ping"}` + "\n"

func beTheGoodLine() OmegaMatcher { return HaveField("ID.Raw()", BeEquivalentTo(99)) }

func TestBadLinesAreAnsweredAndSkipped(t *testing.T) {
	big := strings.Repeat("x", MaxMessage+10000)
	for _, c := range []struct{ line, reply string }{
		{`hello`, `"2.0","error":{"code":-32700,"message":"The line is not JSON`},
		{`{"jsonrpc":"2.0","id":4,"method":"ping"`, `"id":4,"error":{"code":-32700`},
		{`{"jsonrpc":"2.0","id":4,"method":"ping"} {}`, `"id":4,"error":{"code":-32700`},
		{`[]`, `not a JSON object`},
		{`{"id":"a","method":"ping"}`, `"id":"a","error":{"code":-32600`},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, `"2.0","error":{"code":-32600`},
		{`{"jsonrpc":"2.0","id":5,"params":"` + big + `"}`, `"id":5,"error":{"code":-32600,"message":"The message is larger than 16 MiB`},
		{`{"params":{"id":1,"a":"` + big + `"},"jsonrpc":"2.0","id":6}`, `"id":6,"error"`},
	} {
		g, requests := NewWithT(t), NewRequests(strings.NewReader(c.line+"\n"+goodLine))
		_, err := requests.Next()
		bad, ok := errors.AsType[*BadLine](err)
		g.Expect(ok).To(BeTrue(), "%.60s", c.line)
		g.Expect(string(bad.Reply())).To(ContainSubstring(c.reply))
		g.Expect(requests.Next()).To(beTheGoodLine())
	}
}

func TestLinesAsShellsWriteThem(t *testing.T) {
	g, bare := NewWithT(t), strings.TrimSpace(goodLine)
	requests := NewRequests(strings.NewReader("\ufeff" + bare + "\r\n\r\n  " + bare))
	for range 2 {
		g.Expect(requests.Next()).To(beTheGoodLine())
	}
	g.Expect(requests.Next()).Error().To(MatchError(io.EOF))
}

// Whatever comes before it, a good line is read, and every reply is one line of JSON.
func checkRecovers(t *testing.T, noise string) {
	g, requests := NewWithT(t), NewRequests(strings.NewReader(noise+"\n"+goodLine))
	var last any
	for {
		message, err := requests.Next()
		if bad, ok := errors.AsType[*BadLine](err); ok {
			g.Expect(json.Valid(bad.Reply())).To(BeTrue(), "%q", noise)
			g.Expect(strings.Count(string(bad.Reply()), "\n")).To(Equal(1))
			continue
		}
		if err != nil {
			break
		}
		last = message
	}
	g.Expect(last).To(beTheGoodLine(), "%q", noise)
}

func TestRecoversFromDamagedLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		line := []byte(`{"jsonrpc":"2.0","id":"7","method":"tools/call","params":{"a":[1,null]}}`)
		for range 1 + random.IntN(3) {
			const damage = "{}[]\",:\\\n\x00\xff-1e"
			line[random.IntN(len(line))] = damage[random.IntN(len(damage))]
		}
		checkRecovers(t, string(line))
	}
}

func FuzzRecovers(f *testing.F) {
	f.Add(`{"id":1,"error":{}}`)
	f.Fuzz(checkRecovers)
}
