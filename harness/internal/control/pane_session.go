package control

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"

	"porthole/harness/api"
	"porthole/harness/internal/browser/view"
	"porthole/harness/internal/stage"
	"porthole/harness/internal/workspace"
)

// paneSession is one pane's connection. It writes on goroutines of its own, so
// a pane that stops reading holds up nothing else.
type paneSession struct {
	server *Server
	socket *websocket.Conn
	hands  *view.Hands
	// selected is written by the reading goroutine only.
	selected atomic.Pointer[selection]
	// announced is the browser of the last state. A pane drops its picture when that changes, so frames come after it.
	announced atomic.Pointer[view.View]

	stateChanged, frameReady signal
	framesInFlight           atomic.Int32
}

type selection struct {
	*workspace.Workspace
	seat *stage.Seat
}

func (s *Server) paneSession(w http.ResponseWriter, r *http.Request) error {
	first, err := s.firstWorkspace(r.FormValue("folder"))
	if err != nil {
		return err
	}
	socket := acceptSocket(w, r)
	if socket == nil {
		return nil
	}
	defer func() { _ = socket.CloseNow() }()
	defer s.workspaces.AttachPane()()

	ctx, cancel := context.WithCancel(r.Context())
	p := &paneSession{server: s, socket: socket, stateChanged: make(signal, 1), frameReady: make(signal, 1)}
	p.hands = view.NewHands(func(event api.PaneEvent) { p.send(ctx, event) })
	defer s.workspaces.Watch(p.stateChanged.raise)()
	p.selectWorkspace(first)
	defer func() { p.selected.Load().seat.Leave() }()

	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	running.Go(func() { p.sendStates(ctx) })
	running.Go(func() { p.sendFrames(ctx) })
	running.Go(func() { p.hands.Run(ctx) })
	for {
		_, message, err := socket.Read(ctx)
		if err != nil {
			return nil // The pane has gone.
		}
		p.receive(ctx, message)
	}
}

// A pane that was started outside any folder shows a workspace that is in use, if there is one.
func (s *Server) firstWorkspace(folder string) (*workspace.Workspace, error) {
	if open := s.workspaces.List(); folder == "" && len(open) > 0 {
		return open[0], nil
	}
	return s.workspaces.Open(folder)
}

func (p *paneSession) selectWorkspace(w *workspace.Workspace) {
	last := p.selected.Swap(&selection{w, w.Stage.Join(p.frameReady.raise)})
	if last != nil {
		last.seat.Leave()
	}
	p.stateChanged.raise()
}

func (p *paneSession) receive(ctx context.Context, message []byte) {
	var command api.PaneCommand
	if err := json.Unmarshal(message, &command); err != nil {
		p.hands.Reply(0, api.PaneReply{}, fmt.Errorf("the pane sent what is not a command: %w", err))
		return
	}
	selected := p.selected.Load()
	var err error
	switch {
	case command.Drawn:
		p.framesInFlight.Add(-1)
		p.frameReady.raise()
	case command.Show != nil:
		p.show(*command.Show)
	case command.Open != nil:
		selected.Stage.SetOpen(*command.Open)
	case command.TakeOver != nil:
		selected.Stage.SetTakenOver(*command.TakeOver)
	case command.Zoom != nil:
		selected.Stage.Zoom(*command.Zoom)
	case command.Done:
		selected.Stage.Done()
	case command.Setting != nil:
		err = selected.ChangeSetting(command.Setting.Key, strconv.FormatBool(command.Setting.On))
	case command.Install:
		err = p.install(ctx, selected.Workspace)
	default:
		if shown := selected.Stage.View(); shown != nil {
			p.hands.Do(shown, command)
			return
		}
		if command.ID != 0 { // Input that was on its way as the browser closed is no failure.
			err = errNotShown
		}
	}
	p.hands.Reply(command.ID, api.PaneReply{}, err)
}

func (p *paneSession) show(show api.Show) {
	for _, w := range p.server.workspaces.List() {
		if w.ID == show.Workspace && w != p.selected.Load().Workspace {
			p.selectWorkspace(w)
		}
	}
	p.selected.Load().seat.Show(show)
}

// install goes on when the pane closes.
func (p *paneSession) install(ctx context.Context, w *workspace.Workspace) error {
	inForce, err := w.Settings()
	if err == nil {
		go p.server.workspaces.InstallImage(context.WithoutCancel(ctx), inForce.ImageSource)
	}
	return err
}
