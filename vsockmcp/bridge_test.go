package vsockmcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

// peer is the client, or the server on one stream.
type peer struct {
	io.WriteCloser
	lines chan string
	used  bool
}

func newPeer(r io.Reader, w io.WriteCloser) *peer {
	p := &peer{WriteCloser: w, lines: make(chan string, 10)}
	go func() {
		for scanner := bufio.NewScanner(r); scanner.Scan(); {
			p.lines <- scanner.Text()
		}
	}()
	return p
}

func (p *peer) say(line string) {
	fmt.Fprintln(p, line)
	synctest.Wait()
}

func (p *peer) hangUp() {
	_ = p.Close()
	synctest.Wait()
}

type bridged struct {
	*WithT
	t       *testing.T
	client  *peer
	servers chan *peer
	dialErr error
	frozen  atomic.Pointer[error]
	ended   chan error
}

func (b *bridged) Dial(_ context.Context, used bool) (io.ReadWriteCloser, error) {
	if b.dialErr != nil {
		return nil, b.dialErr
	}
	near, far := net.Pipe()
	b.t.Cleanup(func() { _ = far.Close() })
	server := newPeer(far, far)
	server.used = used
	b.servers <- server
	return near, nil
}

func (b *bridged) CheckAwake(context.Context) error {
	if err := b.frozen.Load(); err != nil {
		return *err
	}
	return nil
}

func withBridge(t *testing.T, story func(b *bridged, server *peer)) {
	synctest.Test(t, func(t *testing.T) {
		in, toBridge := io.Pipe()
		fromBridge, out := io.Pipe()
		defer out.Close()
		defer toBridge.Close()
		b := &bridged{WithT: NewWithT(t), t: t, client: newPeer(fromBridge, toBridge), servers: make(chan *peer, 10), ended: make(chan error, 1)}
		go func() { b.ended <- Bridge(t.Context(), in, out, b) }()
		story(b, <-b.servers)
	})
}

func toolCall(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call"}` }
func result(id string) string   { return `{"jsonrpc":"2.0","id":` + id + `,"result":{}}` }

func TestADropFailsOnlyTheCallsInFlight(t *testing.T) {
	withBridge(t, func(b *bridged, first *peer) {
		b.client.say(toolCall(`"a<"`))
		b.client.say(toolCall("2"))
		first.say(result(`"a\u003c"`))
		b.Expect(b.client.lines).To(Receive(Equal(result(`"a\u003c"`))))
		first.say(`{"jsonrpc":"2.0","id":2,"method":"roots/list"}`) // the server's ids are its own
		b.Expect(b.client.lines).To(Receive())
		fmt.Fprint(first, `{"jsonrpc":"2.0","id":2,"res`)
		first.hangUp()
		b.Expect(b.client.lines).To(Receive(MatchRegexp(`^{"jsonrpc":"2.0","id":2,"result":.*may or may not.*"isError":true,"resultType":"complete"}}$`)))
		b.Expect(b.client.lines).NotTo(Receive())
		b.Expect(b.servers).NotTo(Receive())

		b.client.say(toolCall("3"))
		second := <-b.servers
		b.Expect([]bool{first.used, second.used}).To(HaveExactElements(false, true))
		b.Expect(second.lines).To(Receive(Equal(toolCall("3"))))
		b.Expect(second.lines).NotTo(Receive())
	})
}

func TestAPingDoesNotRedial(t *testing.T) {
	withBridge(t, func(b *bridged, server *peer) {
		server.hangUp()
		b.client.say(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)
		b.Expect(b.client.lines).To(Receive(Equal(result("1"))))
		b.Expect(b.servers).NotTo(Receive())
	})
}

func TestAFailedRedialFailsOneCall(t *testing.T) {
	withBridge(t, func(b *bridged, server *peer) {
		server.hangUp()
		b.dialErr = errors.New("the disk is full")
		b.client.say(toolCall("1"))
		b.Expect(b.client.lines).To(Receive(ContainSubstring("the disk is full")))
		b.dialErr = nil
		b.client.say(toolCall("2"))
		b.Expect((<-b.servers).lines).To(Receive(Equal(toolCall("2"))))
	})
}

func TestTheEndOfInputWaitsForCallsThatWereNotCancelled(t *testing.T) {
	withBridge(t, func(b *bridged, server *peer) {
		b.client.say(toolCall("1"))
		b.client.say(toolCall("2"))
		b.client.say(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
		b.client.hangUp()
		b.Expect(b.ended).NotTo(Receive())
		server.say(result("2"))
		b.Expect(b.client.lines).To(Receive(Equal(result("2"))))
		b.Expect(b.ended).To(Receive(BeNil()))
	})
}

func TestASlowCallLastsUntilTheServerFreezes(t *testing.T) {
	withBridge(t, func(b *bridged, server *peer) {
		b.client.say(toolCall("1"))
		time.Sleep(time.Hour)
		b.Expect(b.client.lines).NotTo(Receive())

		b.frozen.Store(new(errors.New("it is frozen")))
		time.Sleep(checkEvery)
		synctest.Wait()
		b.Expect(b.client.lines).To(Receive(MatchRegexp(`"id":1,.*may or may not.*it is frozen`)))
	})
}

func TestAnIdleStreamOutlastsAFreeze(t *testing.T) {
	withBridge(t, func(b *bridged, server *peer) {
		b.client.say(toolCall("1"))
		server.say(result("1"))
		b.frozen.Store(new(errors.New("it is frozen")))
		time.Sleep(time.Hour)
		b.client.say(toolCall("2"))
		b.Expect(server.lines).To(HaveLen(2))
	})
}

func TestABatchGetsOneLineWhateverBecomesOfItsCalls(t *testing.T) {
	withBridge(t, func(b *bridged, server *peer) {
		const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`
		b.client.say("[" + toolCall("1") + ", 7," + toolCall("2") + "," + toolCall("3") + "]")
		b.Expect(server.lines).To(Receive(Equal(toolCall("1"))))
		server.say(result("1"))
		b.client.say("[" + cancel + "]")
		b.Expect(b.client.lines).NotTo(Receive())

		server.hangUp()
		var replies []struct{ ID, Result, Error any }
		b.Expect(json.Unmarshal([]byte(<-b.client.lines), &replies)).To(Succeed())
		b.Expect(replies).To(HaveExactElements(
			HaveField("Error", Not(BeNil())), HaveField("ID", 1.0), And(HaveField("ID", 3.0), HaveField("Result", HaveKey("isError")))))
		b.Expect(b.client.lines).NotTo(Receive())
	})
}
