package relay

import (
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
)

func TestWritesBehindASlowOneLeaveTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		near, far := net.Pipe()
		b := newBatching(near)
		defer b.Close()
		for _, part := range []string{"first", "second", "third"} {
			g.Expect(io.WriteString(b, part)).To(Equal(len(part)))
			synctest.Wait()
		}
		for _, batch := range []string{"first", "secondthird"} {
			got := make([]byte, 100)
			n, err := far.Read(got)
			g.Expect(string(got[:n]), err).To(Equal(batch))
		}
	})
}

func TestAPeerThatDoesNotReadHoldsUpTheWriterUntilItIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		near, far := net.Pipe()
		b, failed := newBatching(near), make(chan error, 1)
		go func() {
			var err error
			for i := 0; i < 3 && err == nil; i++ {
				_, err = io.WriteString(b, strings.Repeat("x", maxBatch))
			}
			failed <- err
		}()
		synctest.Wait()
		g.Expect(failed).To(BeEmpty())
		g.Expect(far.Close()).To(Succeed())
		g.Expect(<-failed).To(MatchError(net.ErrClosed))
	})
}
