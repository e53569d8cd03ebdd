package guest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"
)

// platform is what differs between an agent in a VM and one in a sandbox.
type platform struct {
	role Role
	// chromium is the path of the browser's executable.
	chromium string
	// asUser returns the attributes that start a process as the machine's user.
	asUser func() *syscall.SysProcAttr
	// owner is that user's uid and gid as the agent sees them.
	owner int
	// setClock is nil where the machine shares the host's clock.
	setClock func(time.Time) error
	// listenTools opens the endpoint that the shim dials.
	listenTools func() (net.Listener, error)
}

// agent answers the harness's requests inside a machine.
type agent struct {
	platform
	session  *yamux.Session
	children children

	// chromiumTurn is held while Chromium runs, and guards chromiumEnd.
	chromiumTurn sync.Mutex
	chromiumEnd  string

	listenMu    sync.Mutex
	listening   map[listenArgs]bool
	connections chan struct{}
}

// handler performs an operation. It calls s.reply before it uses the stream
// for anything else; an error that it returns is sent as a reply.
type handler func(s *stream, args json.RawMessage) error

func (a *agent) handlers() map[string]handler {
	return map[string]handler{
		opPing:        withArgs(func(s *stream, _ any) error { return s.reply(nil) }),
		opClock:       withArgs(a.clock),
		opChromium:    withArgs(a.runChromium),
		opChromiumEnd: withArgs(a.awaitChromiumEnd),
		opPutFile:     withArgs(a.putFile),
		opOpenFile:    withArgs(a.openFile),
		opPutProfile:  withArgs(a.putProfile),
		opOpenProfile: withArgs(a.openProfile),
		opListen:      withArgs(a.listen),
		opDial:        withArgs(a.dial),
		opExec:        withArgs(a.exec),
	}
}

func withArgs[Args any](handle func(*stream, Args) error) handler {
	return func(s *stream, encoded json.RawMessage) error {
		var args Args
		if err := json.Unmarshal(encoded, &args); err != nil {
			return err
		}
		return handle(s, args)
	}
}

// serve runs the agent until the link ends.
func serve(link io.ReadWriteCloser, on platform) error {
	// A timer may run out while the machine is paused, so writes wait for good.
	const never = 365 * 24 * time.Hour
	session, err := yamux.Server(newWire(link), linkConfig(never))
	if err != nil {
		return err
	}
	a := &agent{
		platform:    on,
		session:     session,
		listening:   map[listenArgs]bool{},
		connections: make(chan struct{}, maxConnections),
	}
	handlers := a.handlers()
	for {
		raw, err := session.AcceptStream()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		go answer(&stream{Stream: raw}, handlers)
	}
}

func answer(s *stream, handlers map[string]handler) {
	defer func() { _ = s.Close() }()
	var asked request
	err := readMessage(s, maxRequest, &asked)
	if handle := handlers[asked.Op]; handle != nil {
		err = handle(s, asked.Args)
	} else if err == nil {
		err = fmt.Errorf("porthole-guest does not know %q: install porthole and porthole-guest from one build", asked.Op)
	}
	if err != nil {
		_ = writeMessage(s, reply{Error: err.Error(), NotExist: errors.Is(err, fs.ErrNotExist)})
	}
}

// reply tells the client that its request was granted.
func (s *stream) reply(result any) error {
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return writeMessage(s, reply{Result: encoded})
}

func (a *agent) clock(s *stream, now time.Time) error {
	if a.setClock != nil {
		if err := a.setClock(now); err != nil {
			return err
		}
	}
	return s.reply(nil)
}

// makeUserDirs makes folders that belong to the machine's user.
func (a *agent) makeUserDirs(dirs ...string) error {
	for _, dir := range dirs {
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.Chown(dir, a.owner, a.owner)); err != nil {
			return err
		}
	}
	return nil
}
