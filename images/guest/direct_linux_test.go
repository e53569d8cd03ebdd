package guest

import (
	"bytes"
	"io"
	"os"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func directPipe(t *testing.T) (g Gomega, out, in *os.File) {
	g = NewWithT(t)
	out, in, err := os.Pipe()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { closeAll(out, in) })
	g.Expect(directly(out)).To(BeAssignableToTypeOf(direct{}))
	return g, out, in
}

func TestADirectWriteOutlastsAFullPipe(t *testing.T) {
	g, out, in := directPipe(t)
	sent := bytes.Repeat([]byte("0123456789"), 100_000)
	go func() {
		_, _ = directly(in).Write(sent)
		closeAll(in)
	}()
	got, err := io.ReadAll(directly(out))
	g.Expect(bytes.Equal(got, sent), err).To(BeTrue())
}

func TestDirectCallsFailAsOthersDo(t *testing.T) {
	g, out, in := directPipe(t)
	g.Expect(out.SetReadDeadline(time.Now().Add(time.Millisecond))).To(Succeed())
	g.Expect(directly(out).Read(make([]byte, 1))).Error().To(MatchError(os.ErrDeadlineExceeded))
	closeAll(out)
	g.Expect(directly(in).Write([]byte("lost"))).Error().To(MatchError(syscall.EPIPE))
}

func TestAFileThatBlocksIsLeftToTheScheduler(t *testing.T) {
	g, out, _ := directPipe(t)
	g.Expect(withDescriptor(out, func(fd int) error { return syscall.SetNonblock(fd, false) })).To(Succeed())
	g.Expect(directly(out)).To(BeIdenticalTo(out))
}
