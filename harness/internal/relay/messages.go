package relay

import (
	"encoding/json"
	"net/netip"

	"porthole/harness/internal/farend"
	"porthole/vsockmcp"
)

// What the remote side may ask of the local one.
const (
	routeCall     = "/call"
	routeLeave    = "/leave"
	routeReplaced = "/replaced"
)

// What the local side may ask of the remote one.
const (
	routeHello    = "/hello"
	routeGoodbye  = "/goodbye"
	routeDial     = "/dial"
	routeFile     = "/file"
	routeTerminal = "/terminal"
	routeResize   = "/resize"
)

const (
	maxMessage = 64 << 10
	maxCall    = vsockmcp.MaxMessage + maxMessage
)

type nothing struct{}

// greeting answers the local side's hello, from which on calls are relayed.
type greeting struct {
	Addresses []netip.Addr `json:"addresses"`
	// Agents are still connected. Any others left while the link was cut.
	Agents []string `json:"agents"`
}

type toolCall struct {
	Agent string `json:"agent"`
	// InMachine is set for an agent whose localhost is a workspace machine.
	InMachine bool `json:"in_machine"`
	// HadBrowser is set if the agent has made calls before, relayed or not.
	HadBrowser bool            `json:"had_browser"`
	Tool       string          `json:"tool"`
	Arguments  json.RawMessage `json:"arguments,omitempty"`
}

type resize struct {
	Terminal string      `json:"terminal"`
	Size     farend.Size `json:"size"`
}
