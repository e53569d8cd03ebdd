package workspace

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/internal/farend"
	"porthole/harness/internal/relay"
)

const lostToRelay = "The browser is new: it now runs on the computer at the other end of a relay. " + whatIsLost

var errNoRelay = errors.New("the remote host is not connected: run `porthole relay`")

// Relays are a harness's two parts in `porthole relay`.
type Relays struct {
	// Local lends this computer's browser to a remote host.
	Local *relay.Local
	// Remote sends the calls of this host's agents to another computer's browser.
	Remote *relay.Remote
}

func (m *Manager) newRelays() Relays {
	return Relays{Local: relay.NewLocal(m.openRelayed), Remote: relay.NewRemote(farend.NewHost(m.userHome()))}
}

func (m *Manager) openRelayed(host string, hostEnd farend.FarEnd) (relay.Connect, error) {
	w, err := m.OpenRemote(remotePrefix+host, hostEnd)
	if err != nil {
		return nil, err
	}
	m.Warm()
	return func(agentEnd farend.FarEnd, hadBrowser bool) relay.Session {
		agent := w.Connect(agentEnd)
		if hadBrowser {
			agent.loss.Store(new(lostToRelay))
		}
		return agent
	}, nil
}

// relayCall returns nil if the call is this host's to run. A relay is for the
// host's own agents. A token must not get the person's browser or this host's
// ports, and a call that came through one relay would go round for ever.
func (a *Agent) relayCall(ctx context.Context, tool string, arguments json.RawMessage) *mcp.CallToolResult {
	if a.workspace.isRemote() {
		return nil
	}
	return a.relay.Call(ctx, tool, arguments)
}

func (a *Agent) joinRelay() *relay.Agent {
	farEnd := a.farEnd
	if farEnd == nil {
		farEnd, _ = a.workspace.farEnds()
	}
	return a.workspace.manager.Relays.Remote.Join(farEnd, a.farEnd != nil, a.session.Notify)
}
