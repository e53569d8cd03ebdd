package guest

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// userEnvironment puts what the user installs in the home, which lasts.
func userEnvironment() []string {
	return []string{
		"HOME=" + HomeDir, "USER=" + UserName, "LOGNAME=" + UserName, "SHELL=/bin/bash", "LANG=C.UTF-8",
		"PATH=" + HomeDir + "/.local/bin:/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin",
		"NPM_CONFIG_PREFIX=" + HomeDir + "/.local",
	}
}

func (a *agent) exec(s *stream, program Program) error {
	if len(program.Args) == 0 {
		program.Args = []string{"bash"}
	}
	// The shell finds the command on the user's PATH, and fails as shells do.
	cmd := exec.Command("/bin/sh", append([]string{"-c", `exec "$@"`, "porthole"}, program.Args...)...)
	cmd.Dir = cmp.Or(program.Dir, "/")
	cmd.Env = append(userEnvironment(), program.Env...)
	cmd.SysProcAttr = a.asUser()
	streams, err := openStdio(program.Terminal, a.owner)
	if err != nil {
		return err
	}
	defer streams.close()
	streams.attach(cmd)
	running, err := a.children.start(cmd)
	if err != nil {
		return err
	}
	closeAll(streams.theirs[:]...)
	_ = s.reply(nil) // a broken stream shows in obeyClient

	conn := newPackets(s)
	go obeyClient(conn, streams, running)
	var output sync.WaitGroup
	output.Go(func() { sendOutput(conn, packetStdout, streams.stdout, running) })
	if streams.stderr != nil {
		output.Go(func() { sendOutput(conn, packetStderr, streams.stderr, running) })
	}
	<-running.done
	output.Wait()
	_ = conn.write(packetExit, []byte{byte(running.exitCode())})
	return nil
}

// obeyClient hangs up on the program when the client has gone.
func obeyClient(conn *packets, streams *stdio, running *child) {
	for {
		kind, payload, err := conn.read()
		switch {
		case err != nil:
			running.signal(syscall.SIGHUP)
			time.AfterFunc(HangUpGrace, func() { running.signal(syscall.SIGKILL) })
			return
		case kind == packetInput:
			go func() {
				_, _ = streams.stdin.Write(payload) // a program need not read its input
				_ = conn.write(packetTaken, nil)
			}()
		case kind == packetEndInput && !streams.isTerminal():
			closeAll(streams.stdin)
		case kind == packetSignal:
			running.signal(unix.SignalNum(string(payload)))
		case kind == packetResize && len(payload) == 4:
			_ = streams.resize(Size{Cols: binary.BigEndian.Uint16(payload), Rows: binary.BigEndian.Uint16(payload[2:])})
		}
	}
}

// sendOutput sends all that the program wrote before it ended. It does not
// wait for what the program left running in the background.
func sendOutput(conn *packets, kind byte, from *os.File, running *child) {
	go func() {
		<-running.done
		_ = from.SetReadDeadline(time.Unix(1, 0))
	}()
	buf := make([]byte, maxPayload)
	for {
		n, err := from.Read(buf)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
		if err != nil {
			return
		}
		_ = conn.write(kind, buf[:n])
	}
	const largestPipe = 1 << 20
	_ = withDescriptor(from, func(fd int) error {
		for sent := 0; sent < largestPipe; {
			n, err := syscall.Read(fd, buf)
			if n <= 0 {
				return err
			}
			_ = conn.write(kind, buf[:n])
			sent += n
		}
		return nil
	})
}
