package workmachine

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"porthole/harness/internal/farend"
	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/sandbox"
	"porthole/images/guest"
	"porthole/vsockmcp"
)

func TestMain(m *testing.M) {
	guest.RunIfAsked()
	m.Run()
}

// watchedDriver is the sandbox driver, with a record of its machines.
type watchedDriver struct {
	*sandbox.Driver
	started []machine.Machine
}

func (d *watchedDriver) Start(ctx context.Context, spec machine.Spec) (machine.Machine, error) {
	started, err := d.Driver.Start(ctx, spec)
	d.started = append(d.started, started)
	return started, err
}

func newShared(t *testing.T) (Gomega, *Shared, *watchedDriver) {
	g, driver := NewWithT(t), &watchedDriver{Driver: sandbox.New()}
	g.SetDefaultEventuallyTimeout(time.Minute)
	shared := New(Config{
		Driver:   driver,
		Folder:   farend.Folder{Dir: t.TempDir()},
		StateDir: t.TempDir(),
		Shim:     func() vsockmcp.Shim { return vsockmcp.Shim{} },
		Join:     func(machine.Frames, farend.FarEnd) func() { return func() {} },
		Log:      slog.New(slog.DiscardHandler),
	})
	t.Cleanup(shared.Close)
	return g, shared, driver
}

func TestRacingProgramsShareAMachineThatEndsWithTheLast(t *testing.T) {
	g, shared, driver := newShared(t)
	programs, failures := make([]io.Closer, 4), make([]error, 4)
	var starting sync.WaitGroup
	for i := range programs {
		starting.Go(func() { programs[i], failures[i] = shared.Exec(t.Context(), guest.Program{Args: []string{"cat"}}) })
	}
	starting.Wait()
	g.Expect(failures).To(HaveEach(Succeed()))
	g.Expect(driver.started).To(HaveLen(1))
	for _, program := range programs {
		g.Expect(driver.started[0].Done()).NotTo(BeClosed())
		g.Expect(program.Close()).To(Succeed())
	}
	g.Expect(driver.started[0].Done()).To(BeClosed())
	g.Expect(shared.Dial(t.Context(), 3000)).Error().To(MatchError(ContainSubstring("not running")))
}

func TestAMachineThatDiedIsReplaced(t *testing.T) {
	g, shared, driver := newShared(t)
	orphan, err := shared.Exec(t.Context(), guest.Program{Args: []string{"cat"}})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(driver.started[0].Close()).To(Succeed())
	g.Expect(io.ReadAll(orphan)).To(BeEmpty())

	g.Expect(shared.Exec(t.Context(), guest.Program{Args: []string{"cat"}})).Error().NotTo(HaveOccurred())
	g.Expect(orphan.Close()).To(Succeed())
	g.Expect(driver.started[1].Done()).NotTo(BeClosed(), "the old machine's program does not count for the new one")
}

func TestTheFarEndsTerminalIsAShellInTheMachine(t *testing.T) {
	g, shared, driver := newShared(t)
	shell, err := shared.Terminal(t.Context(), farend.Size{Cols: 80, Rows: 24})
	g.Expect(err).NotTo(HaveOccurred())
	screen := gbytes.BufferReader(shell)
	g.Expect(shell.Resize(farend.Size{Cols: 90, Rows: 20})).To(Succeed())
	g.Expect(io.WriteString(shell, "echo $(hostname) $(stty size)\r")).Error().NotTo(HaveOccurred())
	g.Eventually(screen).Should(gbytes.Say("workspace 20 90"))
	g.Expect(shell.Close()).To(Succeed())
	g.Expect(driver.started[0].Done()).To(BeClosed())
}
