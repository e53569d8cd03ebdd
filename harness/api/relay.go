package api

// Routes of `porthole relay`. Each becomes a stream.
const (
	// PathRelay makes the caller the active relay for as long as the stream
	// lasts. The harness writes a [RelayNews] at its start, for each
	// link that has come up, and if it is replaced.
	PathRelay = "/v1/relay"
	// PathRelayLink carries one SSH connection of the active relay.
	PathRelayLink = "/v1/relay/link"
	// PathRelayRemote carries the same connection on the remote host.
	PathRelayRemote = "/v1/relay/remote"
)

// RelayRequest names a relay.
type RelayRequest struct {
	// ID tells two runs of the command apart.
	ID string `json:"id"`
	// Host is the destination, as ssh takes it.
	Host string `json:"host"`
}

// RelayNews is what the harness tells a relay.
type RelayNews struct {
	// Connected tells that the remote host's calls arrive from now on.
	Connected bool `json:"connected,omitempty"`
	// Replaced is the host of the relay that was active until now.
	Replaced string `json:"replaced,omitempty"`
	// ReplacedBy describes the relay that is active instead.
	ReplacedBy string `json:"replaced_by,omitempty"`
}
