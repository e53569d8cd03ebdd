// Package vm_test boots real VMs under QEMU's software emulation, which works on any Linux.
package vm_test

import (
	"os"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/machinespecs"
	"porthole/e2e/internal/rig"
)

// emulatedPatience is how long anything may take in an emulated machine on a busy computer.
const emulatedPatience = 5 * time.Minute

// imageVariable names the folder of a built image.
const imageVariable = "PORTHOLE_E2E_IMAGE"

func TestMain(m *testing.M) {
	rig.Prepare(imageVariable, "ci/image")
	rig.Main(m)
}

func TestVM(t *testing.T) { rig.Run(t, "VM") }

func builtImage() string { return os.Getenv(imageVariable) }

// emulatedHome has the image installed, and uses the qemu-tcg driver.
func emulatedHome() *rig.Home {
	GinkgoHelper()
	home := rig.NewHome("PORTHOLE_DRIVER=qemu-tcg")
	home.Run("image", "install", builtImage()).OK()
	return home
}

var _ = It("passes the machine contract on qemu-tcg", func(ctx SpecContext) {
	home := emulatedHome()
	contract := exec.CommandContext(ctx, "go", "test", "-count=1", "-v", "-timeout=18m", "-tags=contract", "-run=Contract",
		"porthole/harness/internal/machine/drivers")
	contract.Env = append(os.Environ(), "PORTHOLE_HOME="+home.Dir, "PORTHOLE_DRIVER=qemu-tcg")
	Expect(rig.Finish(contract).OK()).To(And(ContainSubstring("the driver is qemu-tcg"), ContainSubstring("--- PASS: TestContract ")))
})

var _ = machinespecs.Specs("qemu-tcg", emulatedHome, emulatedPatience)
