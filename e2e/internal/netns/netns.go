// Package netns moves a program into namespaces of its own: a network that has
// only loopback, and a process table that ends with the program.
package netns

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

const insideVariable = "PORTHOLE_E2E_ISOLATED"

// The shell stays as process 1 because it reaps the orphans, such as a harness that has ended.
const initScript = `PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && "$@"; exit $?`

// Enter starts the program again inside the namespaces, where it is root, and
// returns nil there. Call it before anything else.
func Enter() error {
	if os.Getenv(insideVariable) != "" {
		return nil
	}
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return fmt.Errorf("this needs Linux and util-linux (run ci/setup): %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args := []string{"unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	args = append(args, "bash", "-c", initScript, "init", self)
	return syscall.Exec(unshare, append(args, os.Args[1:]...), append(os.Environ(), insideVariable+"=1"))
}
