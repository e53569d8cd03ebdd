package rig

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Prepare runs a script of the checkout that needs a package registry, and keeps what it prints in an
// environment variable, unless that is set already. Call it before Main, which takes the network away.
func Prepare(variable, script string) {
	if os.Getenv(variable) != "" {
		return
	}
	cmd := exec.Command(Path(script))
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	if err == nil {
		err = os.Setenv(variable, strings.TrimSpace(string(printed)))
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", script, err)
		os.Exit(1)
	}
}
