package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"porthole/images/guest"
)

// OpenAgent opens the executable that a driver runs as the guest agent:
// porthole-guest beside this program or, on Linux, this program itself, whose
// main calls guest.RunIfAsked.
func OpenAgent() (*os.File, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if resolved, err := filepath.EvalSymlinks(self); err == nil {
		self = resolved
	}
	agent, err := os.Open(filepath.Join(filepath.Dir(self), guest.ExecutableName))
	switch {
	case err == nil:
		return agent, nil
	case runtime.GOOS == "linux":
		return os.Open("/proc/self/exe")
	default:
		return nil, fmt.Errorf("%w. Keep %s beside porthole; make build writes both", err, guest.ExecutableName)
	}
}
