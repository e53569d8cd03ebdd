// The workspace machine under the sandbox driver. Suite vm runs the same specs in real VMs.
package machine_test

import (
	"testing"

	"porthole/e2e/internal/machinespecs"
	"porthole/e2e/internal/rig"
)

func TestMain(m *testing.M)    { rig.Main(m) }
func TestMachine(t *testing.T) { rig.Run(t, "Machine") }

var _ = machinespecs.Specs("sandbox", func() *rig.Home { return rig.NewHome() }, rig.Patience)
