package guest

import (
	"fmt"
	"os"
)

const (
	// ExecutableName is the agent's own program.
	ExecutableName = "porthole-guest"
	// Command is the first argument that makes a program the agent. The mode
	// and its arguments follow.
	Command = "guest-agent"
)

// RunIfAsked becomes the agent, and never returns, if the process was started
// with Command. A program that calls it first thing can serve as its own guest.
func RunIfAsked() {
	if len(os.Args) < 3 || os.Args[1] != Command {
		return
	}
	if err := run(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", ExecutableName, err)
		os.Exit(1)
	}
	os.Exit(0)
}
