package guest

import (
	"io"
	"net"
	"testing"

	. "github.com/onsi/gomega"
)

func TestInputThatEndsTheProgramCountsAsWritten(t *testing.T) {
	g := NewWithT(t)
	near, far := net.Pipe()
	go func() {
		agent := newPackets(far)
		_, _, _ = agent.read()
		_ = agent.write(packetExit, []byte{0}) // It has overtaken packetTaken.
		_ = far.Close()
	}()
	process := NewProcess(near)
	go func() { _, _ = process.Wait(io.Discard, io.Discard) }()
	g.Expect(io.WriteString(process, "exit\n")).To(Equal(5))
	g.Expect(io.WriteString(process, "more\n")).Error().To(HaveOccurred())
}
