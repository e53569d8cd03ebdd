package control

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/coder/websocket"

	"porthole/harness/api"
	"porthole/harness/internal/browser/view"
	"porthole/harness/internal/workspace"
	"porthole/images/guest"
)

const (
	// statePause folds a burst of changes into one message.
	statePause = 25 * time.Millisecond
	// maxFramesInFlight keeps stale pictures out of the socket's buffers.
	maxFramesInFlight = 2
)

// send leaves a failure to the reader, which sees it too.
func (p *paneSession) send(ctx context.Context, event api.PaneEvent) {
	if message, err := json.Marshal(event); err == nil {
		_ = p.socket.Write(ctx, websocket.MessageText, message)
	}
}

func (p *paneSession) sendStates(ctx context.Context) {
	attached := map[*workspace.Workspace]bool{}
	var lastState []byte
	var lastIcons map[string]string
	for p.stateChanged.await(ctx) {
		all, selected := p.server.workspaces.List(), p.selected.Load()
		for _, w := range all {
			if !attached[w] {
				attached[w] = true
				defer w.AttachShell()()
			}
		}
		next, shown := p.server.paneState(all, selected.Workspace)
		state, err := json.Marshal(api.PaneEvent{State: next})
		if err == nil && !bytes.Equal(state, lastState) {
			lastState = state
			_ = p.socket.Write(ctx, websocket.MessageText, state)
		}
		if shown != nil {
			if icons := shown.Icons(); !maps.Equal(icons, lastIcons) {
				lastIcons = icons
				p.send(ctx, api.PaneEvent{Icons: icons})
			}
		}
		p.announced.Store(shown)
		p.frameReady.raise()
		time.Sleep(statePause)
	}
}

func (s *Server) paneState(all []*workspace.Workspace, selected *workspace.Workspace) (*api.PaneState, *view.View) {
	state, shown := selected.Stage.State()
	state.Selected, state.Address, state.Driver = selected.ID, guest.WorkspaceIP, s.harness.Driver
	state.Workspaces = []api.PaneWorkspace{}
	for _, w := range all {
		working, waiting := w.Stage.Busy()
		state.Workspaces = append(state.Workspaces, api.PaneWorkspace{ID: w.ID, Name: w.Name, Folder: w.Folder, Working: working, Waiting: waiting})
	}
	inForce, _ := selected.Settings() // These are the last that loaded. Starting the browser reports a fault.
	state.Switches = map[string]bool{"stay_signed_in": inForce.StaySignedIn, "uploads": inForce.Uploads, "downloads": inForce.Downloads}
	needed := state.Image.Needed
	state.Image = s.workspaces.Installer.State()
	state.Image.Needed = needed && !state.Image.Installed
	return &state, shown
}

func (p *paneSession) sendFrames(ctx context.Context) {
	var sent [2]*api.Frame
	for p.frameReady.await(ctx) {
		announced := p.announced.Load()
		if announced == nil || announced != p.selected.Load().seat.View() {
			sent = [2]*api.Frame{}
			continue
		}
		for surface := range sent {
			if p.framesInFlight.Load() >= maxFramesInFlight {
				break
			}
			if frame := announced.Frame(api.Surface(surface), sent[surface]); frame != nil {
				sent[surface] = frame
				p.framesInFlight.Add(1)
				_ = p.socket.Write(ctx, websocket.MessageBinary, frame.Encode())
			}
		}
	}
}
