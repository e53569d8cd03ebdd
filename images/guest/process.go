package guest

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"
)

const opExec = "exec"

// HangUpGrace is how long a program has to end once its client has gone.
const HangUpGrace = 3 * time.Second

// Program is a command to run as the machine's user.
type Program struct {
	// Args is the command line. When it is empty, a shell runs.
	Args []string `json:"args,omitempty"`
	Dir  string   `json:"dir,omitempty"`
	// Env adds NAME=value entries to the machine's own environment.
	Env []string `json:"env,omitempty"`
	// Terminal, if set, gives the program a pseudo-terminal of that size.
	Terminal *Size `json:"terminal,omitempty"`
}

// Size is a terminal's size in characters.
type Size struct {
	Cols uint16 `json:"cols"`
	Rows uint16 `json:"rows"`
}

// Exec starts a program. The connection is for NewProcess, which may be at the
// far end of a splice. Closing it, or its writing half, hangs up on the program.
func (c *Client) Exec(ctx context.Context, program Program) (net.Conn, error) {
	s, err := c.request(ctx, opExec, program, nil)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// A program's connection carries packets: a kind, a 16-bit length and a payload.
const (
	// To the agent.
	packetInput    byte = iota // the next may follow its packetTaken, so input never holds up a signal
	packetEndInput             // no payload
	packetSignal               // the signal's name, since numbers differ between systems
	packetResize               // columns and rows
	// From the agent.
	packetTaken
	packetStdout
	packetStderr
	packetExit // the status, in one byte
)

const maxPayload = 1<<16 - 1

// packets may be written from several goroutines, and read from one.
type packets struct {
	conn    io.ReadWriteCloser
	in      *bufio.Reader
	writeMu sync.Mutex
}

func newPackets(conn io.ReadWriteCloser) *packets {
	return &packets{conn: conn, in: bufio.NewReader(conn)}
}

func (p *packets) write(kind byte, payload []byte) error {
	packet := append(binary.BigEndian.AppendUint16([]byte{kind}, uint16(len(payload))), payload...)
	p.writeMu.Lock()
	defer p.writeMu.Unlock()
	_, err := p.conn.Write(packet)
	return err
}

func (p *packets) read() (kind byte, payload []byte, err error) {
	var header [3]byte
	if _, err := io.ReadFull(p.in, header[:]); err != nil {
		return 0, nil, err
	}
	payload = make([]byte, binary.BigEndian.Uint16(header[1:]))
	_, err = io.ReadFull(p.in, payload)
	return header[0], payload, err
}

// Process controls a program that Exec started. Its input moves only while Wait runs.
type Process struct {
	packets *packets
	inputMu sync.Mutex
	taken   chan struct{}
	ended   chan struct{}
}

// NewProcess takes over a connection from Exec.
func NewProcess(conn io.ReadWriteCloser) *Process {
	return &Process{packets: newPackets(conn), taken: make(chan struct{}, 1), ended: make(chan struct{})}
}

// Write sends input to the program.
func (p *Process) Write(input []byte) (int, error) {
	p.inputMu.Lock()
	defer p.inputMu.Unlock()
	for sent := 0; sent < len(input); sent += maxPayload {
		if err := p.packets.write(packetInput, input[sent:min(sent+maxPayload, len(input))]); err != nil {
			return sent, err
		}
		select {
		case <-p.taken:
		case <-p.ended: // This very input may have ended it. The next write fails.
		}
	}
	return len(input), nil
}

// CloseWrite ends the input of a program that has no terminal.
func (p *Process) CloseWrite() error { return p.packets.write(packetEndInput, nil) }

// Signal sends the named signal, such as "SIGINT", to the program's process group.
func (p *Process) Signal(name string) error { return p.packets.write(packetSignal, []byte(name)) }

// Resize changes the size of the program's terminal.
func (p *Process) Resize(size Size) error {
	return p.packets.write(packetResize, binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(nil, size.Cols), size.Rows))
}

// Close hangs up on the program.
func (p *Process) Close() error { return p.packets.conn.Close() }

// ErrMachineEnded means that a program's connection ended before the program did.
var ErrMachineEnded = errors.New("the machine ended before the command did")

// Wait, which is called once, copies the program's output until it ends. It
// returns the exit status, which is 128 plus the number of a fatal signal.
func (p *Process) Wait(stdout, stderr io.Writer) (int, error) {
	defer close(p.ended)
	defer func() { _ = p.Close() }()
	for {
		kind, payload, err := p.packets.read()
		switch {
		case err != nil:
			err = ErrMachineEnded
		case kind == packetStdout:
			_, err = stdout.Write(payload)
		case kind == packetStderr:
			_, err = stderr.Write(payload)
		case kind == packetTaken:
			select {
			case p.taken <- struct{}{}:
			default:
			}
		case kind == packetExit && len(payload) == 1:
			// Whoever carries the connection closes it once it has tidied up.
			_, _ = io.Copy(io.Discard, p.packets.in)
			return int(payload[0]), nil
		default:
			err = fmt.Errorf("the machine sent a malformed packet of kind %d", kind)
		}
		if err != nil {
			return 0, err
		}
	}
}
