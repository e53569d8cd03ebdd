package farend

import (
	"fmt"
	"io"
	"net"
	"testing"

	. "github.com/onsi/gomega"
)

func TestDialReachesLoopback(t *testing.T) {
	g := NewWithT(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	conn, err := NewHost(t.TempDir()).Dial(t.Context(), listener.Addr().(*net.TCPAddr).Port)
	g.Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	g.Expect(conn.RemoteAddr().String()).To(Equal(listener.Addr().String()))
}

func TestTerminalIsAShellInTheFolder(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("HOME", t.TempDir())
	terminal, err := NewHost(dir).Terminal(t.Context(), Size{Cols: 80, Rows: 24})
	g.Expect(err).NotTo(HaveOccurred())
	defer terminal.Close()
	g.Expect(terminal.Resize(Size{Cols: 91, Rows: 33})).To(Succeed())
	fmt.Fprintln(terminal, "pwd; stty size; exit")
	output, err := io.ReadAll(terminal)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(output)).To(And(ContainSubstring(dir), ContainSubstring("33 91")))
}
