package guest

// ModeSandbox is the agent's mode under bubblewrap. Its arguments are the role
// and the path of Chromium.
const ModeSandbox = "sandbox"

// The descriptors that the sandbox driver gives the agent.
const (
	// SandboxLinkFD is the link.
	SandboxLinkFD = 3 + iota
	// SandboxControlFD is a unix socket. The agent sends one byte on it, with
	// a packet socket for the machine's frames, when it is ready. After that it
	// obeys and echoes SandboxPause and SandboxResume.
	SandboxControlFD
	// SandboxAgentFD is the agent's own executable.
	SandboxAgentFD
)

// The orders on the sandbox's control socket.
const (
	SandboxPause  byte = 'p'
	SandboxResume byte = 'r'
)

// SandboxToolsSocket is what the shim dials in a sandbox, in place of vsock.
const SandboxToolsSocket = "/run/porthole-mcp.sock"
