package vm

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
	"porthole/images/install"
	"porthole/images/install/installtest"
)

func TestAMissingImageSaysHowToInstallIt(t *testing.T) {
	config := Config{Images: install.Store{Dir: t.TempDir()}, RunDir: t.TempDir()}
	NewWithT(t).Expect(config.Boot(t.Context(), machine.Spec{}, nil)).Error().To(MatchError(install.ErrNotInstalled))
}

func TestAFailedBootQuotesTheConsoleAndLeavesNothing(t *testing.T) {
	g := NewWithT(t)
	config := Config{Images: installtest.Store(t, "tiny"), RunDir: t.TempDir()}
	leftover := filepath.Join(config.RunDir, "initrd-1")
	g.Expect(os.WriteFile(leftover, nil, 0o600)).To(Succeed())
	g.Expect(os.Chtimes(leftover, time.Time{}, time.Now().Add(-time.Hour))).To(Succeed())

	var undone []string
	_, err := config.Boot(t.Context(), machine.Spec{Role: machine.Browser}, func(_ context.Context, v *VM) (io.ReadWriteCloser, error) {
		for _, name := range []string{"first", "second"} {
			v.OnClose(func() error { undone = append(undone, name); return nil })
		}
		_, _ = io.WriteString(&v.Console, "Clicked \"Buy\"\nKernel panic\nCall trace:\n")
		v.Stopped()
		silent, _ := net.Pipe()
		return silent, nil
	})
	g.Expect(err).To(MatchError(And(HavePrefix("the browser VM did not start"), HaveSuffix(`"Clicked \"Buy\"\nKernel panic"`))))
	g.Expect(undone).To(Equal([]string{"second", "first"}))
	g.Expect(os.ReadDir(config.RunDir)).To(BeEmpty())
}

func TestABootThatHangsCanBeCancelled(t *testing.T) {
	config := Config{Images: installtest.Store(t, "tiny"), RunDir: t.TempDir()}
	ctx, cancel := context.WithCancelCause(t.Context())
	enough := errors.New("enough")
	_, err := config.Boot(ctx, machine.Spec{}, func(context.Context, *VM) (io.ReadWriteCloser, error) {
		silent, _ := net.Pipe()
		cancel(enough)
		return silent, nil
	})
	NewWithT(t).Expect(err).To(MatchError(enough))
}

func TestTheCardKeepsFramesWhole(t *testing.T) {
	g := NewWithT(t)
	card, hypervisor, err := newCard()
	g.Expect(err).NotTo(HaveOccurred())
	defer hypervisor.Close()
	buf := make([]byte, guest.MaxFrame)
	g.Expect(card.WriteFrame(nil)).To(Succeed())
	for _, size := range []int{1, 60, guest.MaxFrame} {
		g.Expect(card.WriteFrame(buf[:size])).To(Succeed())
		g.Expect(hypervisor.Read(buf)).To(Equal(size))
		g.Expect(hypervisor.Write(buf[:size])).To(Equal(size))
		g.Expect(card.ReadFrame(buf)).To(Equal(size))
	}
	go card.Close()
	g.Expect(card.ReadFrame(buf)).Error().To(MatchError(net.ErrClosed))
	g.Expect(card.Close()).To(Succeed())
}
