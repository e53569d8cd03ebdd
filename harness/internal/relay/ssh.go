package relay

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"porthole/harness/api"
)

// RemoteFlag is the flag of `porthole relay` that runs [ServeStdio].
const RemoteFlag = "remote-end"

// The remote end opens with this line, which sets it apart from whatever the
// user's shell prints as it starts.
const (
	bannerName = "porthole-relay "
	banner     = bannerName + "2\n"
	maxChatter = 64 << 10
)

// ServeStdio is the remote end of the SSH connection. It joins its streams to
// the harness of that host.
func ServeStdio(ctx context.Context, harness *api.Client, in io.Reader, out io.Writer) error {
	conn, err := harness.Stream(ctx, api.PathRelayRemote, api.RelayRequest{})
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if _, err := io.WriteString(out, banner); err != nil {
		return err
	}
	join(ctx, conn, in, out)
	return nil
}

// join copies both ways until either way ends.
func join(ctx context.Context, conn io.ReadWriter, in io.Reader, out io.Writer) {
	ctx, end := context.WithCancel(ctx)
	pour := func(to io.Writer, from io.Reader) {
		defer end()
		_, _ = io.Copy(to, from)
	}
	go pour(conn, in)
	go pour(out, conn)
	<-ctx.Done()
}

// sshConnection is a running ssh whose remote end has answered.
type sshConnection struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// remoteCommand is run by the user's login shell, whichever that is. Such a
// shell reads no profile, so its PATH lacks the usual places of an install.
func remoteCommand(program string) string {
	if inHome, ok := strings.CutPrefix(program, "~/"); ok {
		program = "./" + inHome // ssh starts there, and a quoted ~ means nothing
	}
	if program != "" {
		return "'" + strings.ReplaceAll(program, "'", `'\''`) + "' relay --" + RemoteFlag
	}
	return `sh -c 'PATH=$PATH:$HOME/.local/bin:$HOME/go/bin:/usr/local/bin:/opt/homebrew/bin; exec porthole relay --` + RemoteFlag + `'`
}

// sshOptions keeps the user's configuration from changing the session, or giving the remote host anything else.
func sshOptions(ctx context.Context, ssh string) []string {
	options := []string{"-T", "-a", "-k", "-x", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none"}
	// A host that is set up for tunnels has these the other way. OpenSSH refuses them before 8.7.
	newer := []string{"-o", "SessionType=default", "-o", "StdinNull=no", "-o", "ForkAfterAuthentication=no"}
	if exec.CommandContext(ctx, ssh, append(newer, "-V")...).Run() == nil {
		options = append(options, newer...)
	}
	return options
}

func (c Command) dialSSH(ctx context.Context) (*sshConnection, error) {
	ssh, err := exec.LookPath("ssh")
	if err != nil {
		return nil, errors.New("the relay runs over ssh, which is not on the PATH: install OpenSSH's client")
	}
	// ssh stays in the foreground, where it can ask for a password, but ignores
	// Ctrl-C, so that it is still there to carry the goodbye.
	args := slices.Concat([]string{"-c", `trap "" INT; exec "$@"`, "sh", ssh}, sshOptions(ctx, ssh), []string{"--", c.Host, remoteCommand(c.RemoteProgram)})
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", args...)
	cmd.Stderr, cmd.WaitDelay = os.Stderr, time.Second
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	conn := &sshConnection{cmd: cmd, in: in, out: bufio.NewReader(out)}
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	if err := awaitBanner(conn.out); err != nil {
		status := conn.close()
		return nil, cmp.Or(context.Cause(ctx), c.explain(err, status))
	}
	return conn, nil
}

func awaitBanner(out io.ByteReader) error {
	var seen []byte
	for len(seen) < maxChatter {
		next, err := out.ReadByte()
		if err != nil {
			return err
		}
		seen = append(seen, next)
		switch {
		case bytes.HasSuffix(seen, []byte(banner)):
			return nil
		case next == '\n' && bytes.Contains(seen, []byte(bannerName)):
			return errors.New("it has another version of Porthole: install the same one on both")
		}
	}
	return errors.New("its shell prints without end: make it quiet when it is not interactive")
}

func (c Command) explain(err error, status int) error {
	const notFound, sshFailed = 127, 255
	switch {
	case status == notFound:
		return fmt.Errorf("%s has no porthole on its PATH: install it there, or name it with --remote-program", c.Host)
	case status == sshFailed:
		return fmt.Errorf("ssh cannot reach %s: see that `ssh %[1]s` works", c.Host)
	case errors.Is(err, io.EOF):
		return fmt.Errorf("porthole on %s ended with status %d: run `porthole doctor` there", c.Host, status)
	}
	return fmt.Errorf("no relay to %s: %w", c.Host, err)
}

// close lets ssh send what it still has, and returns its exit status.
func (c *sshConnection) close() int {
	_ = c.in.Close()
	defer time.AfterFunc(farewellTimeout, func() { _ = c.cmd.Process.Kill() }).Stop()
	_ = c.cmd.Wait() // The status says the same.
	return c.cmd.ProcessState.ExitCode()
}
