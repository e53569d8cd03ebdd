package drivers

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheDefaultIsAVMOnlyWhereOneRuns(t *testing.T) {
	g := NewWithT(t)
	ready, lacking := func() error { return nil }, func() error { return errors.New("no image") }
	g.Expect(byDefault("linux", ready)).To(Equal("qemu"))
	g.Expect(byDefault("linux", lacking)).To(Equal("sandbox"))
	g.Expect(byDefault("darwin", lacking)).To(Equal("vz"))
}

func TestANamedDriverNeverFallsBack(t *testing.T) {
	g := NewWithT(t)
	for typed, name := range map[string]string{"vz": "vz", "qemu": "qemu", " QEMU-TCG\r": "qemu-tcg", "sandbox": "sandbox"} {
		g.Expect(Choose(Config{Name: typed, ImageDir: t.TempDir()})).To(HaveField("Name()", name))
	}
	g.Expect(Choose(Config{Name: "kvm"})).Error().To(MatchError(ContainSubstring("vz, qemu, qemu-tcg, sandbox")))
}
