package guest

import (
	"fmt"
	"runtime"
)

func run(mode string, args []string) error {
	// The agent only passes bytes along. With one thread running Go code, a
	// message crosses it without waking a second.
	runtime.GOMAXPROCS(1)
	switch mode {
	case ModeSandbox:
		return runSandbox(args)
	case ModeVM:
		return runVM(args)
	default:
		return fmt.Errorf("unknown mode %q", mode)
	}
}
