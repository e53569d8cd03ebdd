package relay

import (
	"testing"

	"porthole/e2e/internal/rig"
)

func TestMain(m *testing.M)  { rig.Main(m) }
func TestRelay(t *testing.T) { rig.Run(t, "Relay") }
