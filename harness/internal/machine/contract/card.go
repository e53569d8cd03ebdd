package contract

import (
	"bytes"
	"context"
	"encoding/binary"
	"net"
	"slices"
	"sync"

	. "github.com/onsi/gomega"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
)

// card records the frames that a machine sends.
type card struct {
	ended chan struct{}

	mu     sync.Mutex
	frames [][]byte
}

func watch(frames machine.Frames) *card {
	c := &card{ended: make(chan struct{})}
	go func() {
		defer close(c.ended)
		buf := make([]byte, guest.MaxFrame)
		for {
			n, err := frames.ReadFrame(buf)
			if err != nil {
				return
			}
			c.mu.Lock()
			c.frames = append(c.frames, bytes.Clone(buf[:n]))
			c.mu.Unlock()
		}
	}()
	return c
}

// sent returns the frames so far that have this EtherType.
func (c *card) sent(etherType uint16) [][]byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.frames), func(frame []byte) bool {
		return len(frame) < 14 || binary.BigEndian.Uint16(frame[12:]) != etherType
	})
}

const (
	etherTypeIPv4 = 0x0800
	etherTypeARP  = 0x0806
)

// checkAddress asks, as the gateway, who has the role's address.
func (s *Subject) checkAddress(role guest.Role) {
	s.Check("answers for its address on the LAN", func(_ context.Context, g Gomega) {
		gateway := slices.Concat[[]byte](guest.GatewayMAC(), net.ParseIP(guest.GatewayIP).To4())
		const ipv4OverEthernet = "\x08\x06\x00\x01\x08\x00\x06\x04"
		question := slices.Concat[[]byte](bytes.Repeat([]byte{0xff}, 6), guest.GatewayMAC(),
			[]byte(ipv4OverEthernet+"\x00\x01"), gateway, make([]byte, 6), role.IP().AsSlice())
		answer := slices.Concat[[]byte](guest.GatewayMAC(), role.MAC(),
			[]byte(ipv4OverEthernet+"\x00\x02"), role.MAC(), role.IP().AsSlice(), gateway)

		// Like any network, the card may drop a frame.
		g.Eventually(func() [][]byte {
			g.Expect(s.Frames().WriteFrame(question)).To(Succeed())
			return s.card.sent(etherTypeARP)
		}).ShouldNot(BeEmpty())
		g.Expect(s.card.sent(etherTypeARP)).To(HaveEach(WithTransform(
			func(frame []byte) bool { return bytes.HasPrefix(frame, answer) }, BeTrue())))
	})
}
