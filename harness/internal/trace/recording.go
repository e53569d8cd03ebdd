// Package trace records a workspace's tool calls, and turns them into an HTML report.
//
// A workspace is being recorded while its file exists. So a recording outlives
// the harness, and starting, reading or stopping one needs none.
package trace

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"time"

	"porthole/harness/api"
)

const (
	version = 1
	// maxBytes is where a recording stops growing.
	maxBytes = 100 << 20
)

// ErrOff means that the workspace is not being recorded.
var ErrOff = errors.New("this workspace is not being recorded: run `porthole trace start` before the calls")

// Recording is one workspace's file: a line of JSON for the header, and one for each call.
type Recording struct{ path string }

type header struct {
	Version   int       `json:"version"`
	Workspace string    `json:"workspace"`
	Started   time.Time `json:"started"`
}

// Of returns the recording of a workspace, whether or not it has been started.
func Of(home api.Home, workspaceID string) Recording {
	return Recording{home.Path("traces", workspaceID+".jsonl")}
}

// Start begins a recording in place of any earlier one.
func (r Recording) Start(workspace string) error {
	line, err := json.Marshal(header{version, workspace, time.Now()})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(r.path, line, 0o600)
}

// Stop ends the recording and erases it.
func (r Recording) Stop() error { return orOff(os.Remove(r.path)) }

// HasRoom reports whether the recording is on and takes more calls.
func (r Recording) HasRoom() bool {
	info, err := os.Stat(r.path)
	return err == nil && info.Size() < maxBytes
}

// IsNew reports whether the recording has no call yet.
func (r Recording) IsNew() bool {
	opened, err := r.open()
	if err != nil {
		return false
	}
	defer opened.file.Close()
	return opened.size == opened.headerBytes
}

// Add appends a call. Starting with the line break keeps it clear of a line that a crash left unfinished.
func (r Recording) Add(call Call) error {
	line, err := json.Marshal(call)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return orOff(err)
	}
	_, err = file.Write(append([]byte{'\n'}, line...))
	return errors.Join(err, file.Close())
}

func orOff(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ErrOff
	}
	return err
}

// reader goes through the part of a recording that was there when it was opened, as often as asked.
type reader struct {
	header
	file              *os.File
	headerBytes, size int64
	err               error
}

func (r Recording) open() (*reader, error) {
	file, err := os.Open(r.path)
	if err != nil {
		return nil, orOff(err)
	}
	opened := &reader{file: file}
	decoder := json.NewDecoder(file)
	if decoder.Decode(&opened.header) != nil || opened.Version != version {
		err = fmt.Errorf("%s is damaged, or from another version of Porthole: `porthole trace start` replaces it", r.path)
	} else {
		opened.headerBytes = decoder.InputOffset()
		opened.size, err = file.Seek(0, io.SeekEnd)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return opened, nil
}

// calls numbers the calls from 1. A line that cannot be read comes as a failed call that says so.
func (r *reader) calls() iter.Seq2[int, Call] {
	return func(yield func(int, Call) bool) {
		lines := bufio.NewScanner(io.NewSectionReader(r.file, 0, r.size))
		lines.Buffer(nil, maxBytes)
		lines.Scan() // The header.
		for number := 1; lines.Scan(); number++ {
			var call Call
			if json.Unmarshal(lines.Bytes(), &call) != nil {
				call = Call{Began: r.Started, Tool: "(unreadable)", Failed: true, Reply: "The record of this call is damaged."}
			}
			if !yield(number, call) {
				return
			}
		}
		r.err = lines.Err()
	}
}
