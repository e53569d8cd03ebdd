package lan

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/netip"
	"sync"
	"time"

	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/adapters/gonet"
	"gvisor.dev/gvisor/pkg/tcpip/stack"
	"gvisor.dev/gvisor/pkg/tcpip/transport/tcp"
	"gvisor.dev/gvisor/pkg/tcpip/transport/udp"
	"gvisor.dev/gvisor/pkg/waiter"

	"porthole/images/guest"
)

func (g *gateway) destination(id stack.TransportEndpointID) destination {
	return g.lan.names.destinationOf(netip.AddrPortFrom(fromStack(id.LocalAddress), id.LocalPort))
}

func (g *gateway) acceptTCP(request *tcp.ForwarderRequest) {
	if !g.start(g.connections, func() { g.carryTCP(request) }) {
		request.Complete(true)
	}
}

// carryTCP dials before it completes the handshake, so that the machine sees a
// refused or closed port as just that, at once.
func (g *gateway) carryTCP(request *tcp.ForwarderRequest) {
	outside, err := g.lan.dial(g.lifetime, g.destination(request.ID()))
	if err != nil {
		g.lan.config.Log.Debug("connection failed", "error", err)
		request.Complete(true)
		return
	}
	var events waiter.Queue
	endpoint, handshakeErr := request.CreateEndpoint(&events)
	request.Complete(handshakeErr != nil)
	if handshakeErr != nil {
		_ = outside.Close()
		return
	}
	ended, notified := waiter.NewChannelEntry(waiter.EventHUp)
	events.EventRegister(&ended)
	defer events.EventUnregister(&ended)

	if err := guest.Splice(g.lifetime, resettable{gonet.NewTCPConn(&events, endpoint), endpoint}, outside); err != nil {
		return
	}
	// Bytes that the machine has yet to take keep the connection's slot.
	if !finished(endpoint) {
		select {
		case <-notified:
		case <-g.lifetime.Done():
		}
	}
}

func finished(endpoint tcpip.Endpoint) bool {
	state := tcp.EndpointState(endpoint.State())
	return state == tcp.StateTimeWait || state == tcp.StateClose || state == tcp.StateError
}

// resettable passes a broken connection on as a reset, so that the machine does
// not take a cut response for a whole one.
type resettable struct {
	*gonet.TCPConn
	endpoint tcpip.Endpoint
}

func (r resettable) Reset() { r.endpoint.Abort() }

// acceptUDP returns false to have the stack answer "port unreachable".
func (g *gateway) acceptUDP(request *udp.ForwarderRequest) bool {
	address, ok := g.lan.datagramAddress(g.destination(request.ID()))
	if !ok {
		return false
	}
	var events waiter.Queue
	endpoint, err := request.CreateEndpoint(&events)
	if err != nil {
		return false
	}
	inside := gonet.NewUDPConn(&events, endpoint)
	if !g.start(g.udpFlows, func() { g.carryUDP(inside, address) }) {
		_ = inside.Close()
	}
	return true
}

func (g *gateway) carryUDP(inside net.Conn, address string) {
	outside, err := g.lan.config.Dial(g.lifetime, "udp", address)
	if err != nil {
		_ = inside.Close()
		return
	}
	flow, end := context.WithCancel(g.lifetime)
	defer end()
	idle := time.AfterFunc(udpIdleTimeout, end)
	defer idle.Stop()
	pump := func(to, from net.Conn) {
		defer end()
		datagram := make([]byte, math.MaxUint16)
		for {
			n, err := from.Read(datagram)
			if err != nil {
				return
			}
			idle.Reset(udpIdleTimeout)
			_, _ = to.Write(datagram[:n]) // Datagrams may be lost.
		}
	}
	var pumps sync.WaitGroup
	pumps.Go(func() { pump(inside, outside) })
	pumps.Go(func() { pump(outside, inside) })
	<-flow.Done()
	_ = errors.Join(inside.Close(), outside.Close())
	pumps.Wait()
}

// ServeLoopback carries a connection that the browser made to its own loopback
// on to the far end, if that port is forwarded. It returns once conn is closed.
func (l *LAN) ServeLoopback(conn io.ReadWriteCloser, port int) {
	if !l.loopback.take() {
		_ = conn.Close()
		return
	}
	defer l.loopback.release()
	server, err := l.dial(l.lifetime, l.describe("localhost", port))
	if err != nil {
		l.config.Log.Debug("connection failed", "error", err)
		_ = conn.Close()
		return
	}
	_ = guest.Splice(l.lifetime, conn, server) // Either side sees the failure for itself.
}
