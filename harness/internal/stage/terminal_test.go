package stage

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"porthole/harness/internal/farend"
)

type fakeShell struct {
	*io.PipeReader
	io.Writer
}

func (fakeShell) Resize(farend.Size) error { return nil }

func TestALateFollowerGetsBoundedScrollbackFromALineStartAndThenTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		output, shell := io.Pipe()
		terminal := newTerminal(fakeShell{output, io.Discard}, func() {})
		var all bytes.Buffer
		for line := range 100_000 {
			_, _ = fmt.Fprintf(io.MultiWriter(shell, &all), "line %d é\n", line)
		}
		synctest.Wait()

		var got []string
		go func() {
			_ = terminal.Follow(t.Context(), func(output []byte) error {
				got = append(got, string(output))
				return nil
			})
		}()
		synctest.Wait()
		_, _ = io.WriteString(shell, "last words")
		_ = shell.Close()
		synctest.Wait()

		if len(got) != 2 || got[1] != "last words" || terminal.running() {
			t.Fatalf("got %d messages; running: %t", len(got), terminal.running())
		}
		if kept := got[0]; len(kept) > 2*scrollback || !strings.HasPrefix(kept, "line ") || !strings.HasSuffix(all.String(), kept) {
			t.Errorf("the scrollback has %d bytes and begins %.20q", len(kept), kept)
		}
	})
}
