package contract

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
)

func workspaceMachine(t *testing.T, driver machine.Driver, patience time.Duration) {
	g := NewWithT(t)
	project, meta, private := filepath.Join(t.TempDir(), "my project,1"), t.TempDir(), t.TempDir()
	g.Expect(os.Mkdir(project, 0o700)).To(Succeed())
	for _, dir := range []string{project, meta, private} {
		g.Expect(os.WriteFile(filepath.Join(dir, "note"), []byte(dir), 0o600)).To(Succeed())
	}
	t.Setenv("HOST_SECRET", "planted")
	s := Boot(t, driver, machine.Spec{Role: machine.Workspace, Shares: []machine.Share{
		{Host: project, Guest: "/srv/my project,1"},
		{Host: meta, Guest: guest.MetaDir, ReadOnly: true},
	}}, patience)

	s.checkAddress(machine.Workspace)
	s.Check("knows its address and its user", func(ctx context.Context, g Gomega) {
		g.Expect(s.Shell(ctx, g, "hostname -I")).To(Equal(guest.WorkspaceIP))
		g.Expect(s.Shell(ctx, g, "id -un")).To(Equal(guest.UserName))
	})
	s.Check("shares folders both ways", func(ctx context.Context, g Gomega) {
		g.Expect(s.Shell(ctx, g, "cd /srv/my*; echo made >new; cat note")).To(Equal(project))
		g.Expect(os.ReadFile(filepath.Join(project, "new"))).To(BeEquivalentTo("made\n"))
		info, err := os.Stat(filepath.Join(project, "new"))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(info.Sys().(*syscall.Stat_t).Uid).To(BeEquivalentTo(os.Geteuid()))
	})
	s.Check("cannot write to a read-only share", func(ctx context.Context, g Gomega) {
		g.Expect(s.Shell(ctx, g, "cat "+guest.MetaDir+"/note")).To(Equal(meta))
		g.Expect(s.Shell(ctx, g, "! touch "+guest.MetaDir+"/new")).To(ContainSubstring("Read-only"))
	})
	s.Check("has none of the host's other files or environment", func(ctx context.Context, g Gomega) {
		g.Expect(s.Shell(ctx, g, "! cat '"+private+"/note'")).To(ContainSubstring("No such file"))
		g.Expect(s.Shell(ctx, g, "touch /tmp/trace; env")).NotTo(ContainSubstring("planted"))
	})
	s.checkPrograms()
	s.Check("dials its own ports", func(ctx context.Context, g Gomega) {
		g.Expect(s.Guest.Dial(ctx, 7000)).Error().To(MatchError(ContainSubstring("refused")))
		const shout = "import socket; s = socket.create_server(('127.0.0.1', 7000)); print('up', flush=True); " +
			"c = s.accept()[0]; c.sendall(c.makefile('rb').read().upper())"
		_, output, _ := s.begin(ctx, g, guest.Program{Args: []string{"python3", "-c", shout}})
		g.Eventually(output).Should(gbytes.Say("up"))
		conn, err := s.Guest.Dial(ctx, 7000)
		g.Expect(err).NotTo(HaveOccurred())
		defer func() { _ = conn.Close() }()
		g.Expect(io.WriteString(conn, "hello")).Error().NotTo(HaveOccurred())
		g.Expect(conn.(interface{ CloseWrite() error }).CloseWrite()).To(Succeed())
		g.Expect(io.ReadAll(conn)).To(BeEquivalentTo("HELLO"))
	})
	t.Run("the next browser machine", func(t *testing.T) {
		nextBrowserMachine(t, driver, patience, "/tmp/trace", "/srv/my project,1/note", guest.MetaDir+"/note", project+"/note")
	})
}

func (s *Subject) checkPrograms() {
	s.Check("passes a program's streams and exit status", func(ctx context.Context, g Gomega) {
		input := strings.Repeat("0123456789\x00\xff\r\n", 30_000)
		program := s.start(ctx, g, guest.Program{Args: shell("cat; echo $WORD >/dev/stderr; exit 7"), Env: []string{"WORD=oops"}})
		go func() {
			_, _ = io.WriteString(program, input)
			_ = program.CloseWrite()
		}()
		var stdout, stderr bytes.Buffer
		g.Expect(program.Wait(&stdout, &stderr)).To(Equal(7))
		g.Expect(bytes.Equal(stdout.Bytes(), []byte(input))).To(BeTrue(), "%d of %d bytes came back", stdout.Len(), len(input))
		g.Expect(stderr.String()).To(Equal("oops\n"))
	})
	s.Check("does not wait for what a program leaves in the background", func(ctx context.Context, g Gomega) {
		g.Expect(s.Shell(ctx, g, "sleep 9999 & echo done")).To(Equal("done"))
	})
	s.Check("delivers a signal past input that nobody reads", func(ctx context.Context, g Gomega) {
		program, output, status := s.begin(ctx, g, guest.Program{Args: shell("head -c 1; exec sleep 9999")})
		go func() { _, _ = program.Write(bytes.Repeat([]byte("x"), 4<<20)) }()
		g.Eventually(output).Should(gbytes.Say("x"))
		g.Expect(program.Signal("SIGTERM")).To(Succeed())
		g.Eventually(status).Should(Receive(Equal(128 + 15)))
	})
	s.Check("gives a program a terminal", func(ctx context.Context, g Gomega) {
		program, output, status := s.begin(ctx, g, guest.Program{
			Args:     shell("while stty size; do read line; done"),
			Terminal: &guest.Size{Cols: 100, Rows: 30},
		})
		g.Eventually(output).Should(gbytes.Say("30 100"))
		g.Expect(program.Resize(guest.Size{Cols: 61, Rows: 17})).To(Succeed())
		g.Expect(io.WriteString(program, "\r")).Error().NotTo(HaveOccurred())
		g.Eventually(output).Should(gbytes.Say("17 61"))
		g.Expect(io.WriteString(program, "\x03")).Error().NotTo(HaveOccurred())
		g.Eventually(status).Should(Receive(Equal(128 + 2)))
	})
	s.Check("hangs up on a program whose client has gone", func(ctx context.Context, g Gomega) {
		program, output, _ := s.begin(ctx, g, guest.Program{Args: shell("echo $$ >/tmp/pid; echo up; exec sleep 9999")})
		g.Eventually(output).Should(gbytes.Say("up"))
		g.Expect(program.Close()).To(Succeed())
		s.Shell(ctx, g, "while test -e /proc/$(cat /tmp/pid); do sleep 0.05; done")
	})
}

// begin runs a program in the background.
func (s *Subject) begin(ctx context.Context, g Gomega, program guest.Program) (*guest.Process, *gbytes.Buffer, <-chan int) {
	process, output, status := s.start(ctx, g, program), gbytes.NewBuffer(), make(chan int, 1)
	go func() {
		if code, err := process.Wait(output, output); err == nil {
			status <- code
		}
	}()
	return process, output, status
}
