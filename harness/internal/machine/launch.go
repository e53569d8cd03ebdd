package machine

import (
	"os/exec"
	"runtime"
)

// Launch starts cmd from a thread that lasts as long as the process does: Linux ties a parent's
// death signal to the thread, not to the process. The channel is closed once cmd has been waited for.
func Launch(cmd *exec.Cmd) (<-chan struct{}, error) {
	started, ended := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(ended)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait()
		}
	}()
	return ended, <-started
}
