package main

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"

	"gopkg.in/natefinch/lumberjack.v2"

	"porthole/harness/api"
)

// The log takes at most twice this: the file and the one before it.
const logMegabytes = 5

// openLog also sends a crash's stack to a file, since a harness started on
// demand has no standard error.
func openLog(home api.Home, echo io.Writer) (*slog.Logger, io.Closer, error) {
	dir := filepath.Dir(home.LogFile())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	crashFile := filepath.Join(dir, "crash.log")
	if info, err := os.Stat(crashFile); err == nil && info.Size() > 0 {
		_ = os.Rename(crashFile, filepath.Join(dir, "crash.old.log"))
	}
	crashes, err := os.OpenFile(crashFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, nil, err
	}
	if err := errors.Join(debug.SetCrashOutput(crashes, debug.CrashOptions{}), crashes.Close()); err != nil {
		return nil, nil, err
	}
	file := &lumberjack.Logger{Filename: home.LogFile(), MaxSize: logMegabytes, MaxBackups: 1}
	return slog.New(slog.NewMultiHandler(slog.NewJSONHandler(file, nil), slog.NewTextHandler(echo, nil))), file, nil
}
