package profile

import (
	"testing"

	"porthole/e2e/internal/rig"
)

func TestMain(m *testing.M)    { rig.Main(m) }
func TestProfile(t *testing.T) { rig.Run(t, "Profile") }
