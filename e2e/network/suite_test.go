// The suite's namespace has no route out. Every address that these specs name,
// public or private, is a stand-in inside it.
package network

import (
	"testing"

	"porthole/e2e/internal/rig"
)

func TestMain(m *testing.M)    { rig.Main(m) }
func TestNetwork(t *testing.T) { rig.Run(t, "Network") }
