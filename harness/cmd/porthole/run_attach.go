package main

import (
	"io"
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"porthole/images/guest"
)

// terminalSize returns nil unless this process has a terminal to itself. Output
// that goes to a pipe or a file must not pass through one, which would alter it.
func terminalSize() *guest.Size {
	cols, rows, err := term.GetSize(unix.Stdout)
	if err != nil || !term.IsTerminal(unix.Stdin) || !term.IsTerminal(unix.Stderr) || inBackground() {
		return nil
	}
	return &guest.Size{Cols: uint16(cols), Rows: uint16(rows)}
}

// inBackground reports whether reading standard input would stop this process,
// as it does a shell's background job.
func inBackground() bool {
	foreground, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	ours, _ := unix.Getpgid(0)
	return err == nil && foreground != ours
}

// attachProcess gives the program this process's streams and signals, and
// returns its exit status.
func attachProcess(process *guest.Process, onTerminal bool) (int, error) {
	signals := make(chan os.Signal, 8)
	for _, passed := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2} {
		if passed != unix.SIGHUP || !signal.Ignored(passed) { // nohup
			signal.Notify(signals, passed)
		}
	}
	defer signal.Stop(signals)
	if onTerminal {
		saved, err := term.MakeRaw(unix.Stdin)
		if err != nil {
			return 0, err
		}
		defer func() { _ = term.Restore(unix.Stdin, saved) }()
		signal.Notify(signals, unix.SIGWINCH)
		signals <- unix.SIGWINCH // the window may have changed while the machine started
	}
	go passSignals(signals, process)
	if !inBackground() {
		go func() {
			_, _ = io.Copy(process, os.Stdin)
			_ = process.CloseWrite()
		}()
	}
	return process.Wait(os.Stdout, os.Stderr)
}

// A failure to send means that the connection has ended, which Wait reports.
func passSignals(signals <-chan os.Signal, process *guest.Process) {
	for received := range signals {
		if received != unix.SIGWINCH {
			_ = process.Signal(unix.SignalName(received.(unix.Signal)))
		} else if size := terminalSize(); size != nil {
			_ = process.Resize(*size)
		}
	}
}
