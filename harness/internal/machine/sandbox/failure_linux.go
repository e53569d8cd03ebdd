package sandbox

import (
	"fmt"
	"strings"
)

// startFailure turns what bubblewrap or the agent printed into an error with its fix.
func startFailure(output string) error {
	mentions := func(phrases ...string) bool {
		for _, phrase := range phrases {
			if strings.Contains(output, phrase) {
				return true
			}
		}
		return false
	}
	const lead = "the sandbox did not start, and Porthole runs nothing unconfined"
	switch {
	case mentions("Unknown option"):
		return fmt.Errorf("%s: bubblewrap is too old (%s). Install version 0.7 or later", lead, output)
	case mentions("mount proc"):
		return fmt.Errorf("%s: this container hides parts of /proc (%s). "+
			"Start it with --security-opt systempaths=unconfined", lead, output)
	case mentions("namespace", "uid map", "RTM_NEWADDR", "make / slave", "operation not permitted"):
		return fmt.Errorf("%s: user namespaces are forbidden here (%s). "+
			"On Ubuntu 24.04 or later, install Porthole's .deb for its AppArmor profile, or run: "+
			"sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. "+
			"Elsewhere run: sudo sysctl user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1. "+
			"Start a container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined", lead, output)
	default:
		return fmt.Errorf("%s: %s. Run porthole doctor", lead, output)
	}
}
