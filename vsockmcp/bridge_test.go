package vsockmcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"testing"
	"testing/synctest"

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
	client  *peer
	servers chan *peer
	dialErr error
	ended   chan error
}

func withBridge(t *testing.T, story func(b *bridged, server *peer)) {
	synctest.Test(t, func(t *testing.T) {
		in, toBridge := io.Pipe()
		fromBridge, out := io.Pipe()
		defer out.Close()
		defer toBridge.Close()
		b := &bridged{WithT: NewWithT(t), client: newPeer(fromBridge, toBridge), servers: make(chan *peer, 10), ended: make(chan error, 1)}
		go func() {
			b.ended <- Bridge(t.Context(), in, out, func(_ context.Context, used bool) (io.ReadWriteCloser, error) {
				if b.dialErr != nil {
					return nil, b.dialErr
				}
				near, far := net.Pipe()
				t.Cleanup(func() { _ = far.Close() })
				server := newPeer(far, far)
				server.used = used
				b.servers <- server
				return near, nil
			})
		}()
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
		b.Expect(b.client.lines).To(Receive(MatchRegexp(`^{"jsonrpc":"2.0","id":2,"result":.*may or may not.*"isError":true}}$`)))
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
