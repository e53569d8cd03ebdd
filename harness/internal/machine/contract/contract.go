// Package contract is the suite that every machine driver passes. It boots
// three machines, and each check builds on the one before.
package contract

import (
	"bytes"
	"context"
	"io/fs"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
)

// Run holds a driver to the contract. Deadlines are multiplied by scale, which
// is 1 at native speed. The test's TestMain must call guest.RunIfAsked, unless
// the driver is given another agent.
func Run(t *testing.T, driver machine.Driver, scale float64) {
	patience := time.Duration(scale * float64(time.Minute))
	t.Run("a browser machine", func(t *testing.T) { browserMachine(t, driver, patience) })
	t.Run("a workspace machine", func(t *testing.T) { workspaceMachine(t, driver, patience) })
}

// Subject is a machine under test.
type Subject struct {
	*machine.Instance
	t        *testing.T
	patience time.Duration
	card     *card
}

// Boot starts a machine that ends with the test.
func Boot(t *testing.T, driver machine.Driver, spec machine.Spec, patience time.Duration) *Subject {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel() // the machine outlives it
	began := time.Now()
	instance, err := machine.Boot(ctx, driver, spec)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Logf("the %s machine's agent answered after %s", spec.Role, time.Since(began).Round(time.Millisecond))
	t.Cleanup(func() { _ = instance.Close() })
	return &Subject{Instance: instance, t: t, patience: patience, card: watch(instance.Frames())}
}

// Check runs one promise as a subtest. If it takes too long, the machine is
// destroyed, which ends whatever waits on it.
func (s *Subject) Check(promise string, check func(ctx context.Context, g Gomega)) {
	s.t.Run(promise, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), s.patience)
		defer cancel()
		defer context.AfterFunc(ctx, func() { _ = s.Close() })()
		g := NewWithT(t)
		g.SetDefaultEventuallyTimeout(s.patience)
		check(ctx, g)
	})
}

// Shell runs a script that must succeed, and returns its trimmed output.
func (s *Subject) Shell(ctx context.Context, g Gomega, script string) string {
	var output bytes.Buffer
	status, err := s.start(ctx, g, guest.Program{Args: shell(script)}).Wait(&output, &output)
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	g.ExpectWithOffset(1, status).To(BeZero(), "%s\n%s", script, &output)
	return strings.TrimSpace(output.String())
}

func (s *Subject) start(ctx context.Context, g Gomega, program guest.Program) *guest.Process {
	conn, err := s.Guest.Exec(ctx, program)
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return guest.NewProcess(conn)
}

func shell(script string) []string { return []string{"sh", "-ec", script} }

// nextBrowserMachine runs after the first has ended, beside a workspace machine
// that has these files.
func nextBrowserMachine(t *testing.T, driver machine.Driver, patience time.Duration, workspaceFiles ...string) {
	s := Boot(t, driver, machine.Spec{Role: machine.Browser}, patience)
	s.Check("has no trace of the last, and no file of the workspace machine", func(ctx context.Context, g Gomega) {
		for _, path := range workspaceFiles {
			g.Expect(s.Guest.OpenFile(ctx, path)).Error().To(MatchError(fs.ErrNotExist))
		}
		g.Expect(s.Shell(ctx, g, "find /tmp /dev/shm "+guest.DataDir+" -type f")).To(BeEmpty())
	})
	s.Check("ends when its link does", func(_ context.Context, g Gomega) {
		g.Expect(s.Link().Close()).To(Succeed())
		g.Eventually(s.Done()).Should(BeClosed())
	})
}
