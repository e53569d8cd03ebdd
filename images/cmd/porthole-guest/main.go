// Command porthole-guest is the agent that runs inside Porthole's machines.
package main

import (
	"fmt"
	"os"

	"porthole/images/guest"
)

func main() {
	guest.RunIfAsked()
	fmt.Fprintln(os.Stderr, "porthole-guest runs inside Porthole's machines, where porthole starts it. Run porthole instead.")
	os.Exit(2)
}
