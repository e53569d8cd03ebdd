package vsockmcp

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ShimName is the file name that agents know the shim by.
const ShimName = "bromure-browser-mcp.py"

//go:embed shim.py
var shimSource string

// Shim is what the generated Python program knows without asking the harness.
type Shim struct {
	Endpoint     Endpoint            `json:"endpoint"`
	Server       *mcp.Implementation `json:"server"`
	Instructions string              `json:"instructions"`
	Tools        []*mcp.Tool         `json:"tools"`
}

// Endpoint is the one address that a shim dials. It is never guessed: where
// the kernel is the host's, vsock leads to somebody else's hypervisor.
type Endpoint struct {
	// Path is a unix socket.
	Path string `json:"path,omitempty"`
	// VsockPort is a port of a VM's host.
	VsockPort uint32 `json:"vsockPort,omitempty"`
}

// Generate returns the program, which needs only Python's standard library.
func (s Shim) Generate() ([]byte, error) {
	config, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	// Python reads every escape that Go writes in a JSON string.
	literal, err := json.Marshal(string(config))
	if err != nil {
		return nil, err
	}
	return []byte(strings.Replace(shimSource, `GENERATED = "{}"`, "GENERATED = "+string(literal), 1)), nil
}
