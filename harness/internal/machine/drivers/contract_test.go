//go:build contract

package drivers

import (
	"os"
	"testing"

	"porthole/harness/api"
	"porthole/harness/internal/machine/contract"
	"porthole/harness/internal/machine/qemu"
	"porthole/images/guest"
)

func TestMain(m *testing.M) {
	guest.RunIfAsked()
	m.Run()
}

// TestContract takes the driver and the image that porthole itself would. `make contract` runs it.
func TestContract(t *testing.T) {
	home, err := api.FindHome()
	if err != nil {
		t.Fatal(err)
	}
	driver, err := Choose(Config{Name: os.Getenv("PORTHOLE_DRIVER"), ImageDir: home.ImageDir(), RunDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Log("the driver is", driver.Name())
	scale := 1.0
	if driver.Name() == qemu.EmulatedName {
		scale = 5
	}
	contract.Run(t, driver, scale)
}
