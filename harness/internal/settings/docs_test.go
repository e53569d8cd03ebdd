package settings

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheManualHasEverySettingAndItsDefault(t *testing.T) {
	g := NewWithT(t)
	manual, err := os.ReadFile("../../../docs/settings.md")
	g.Expect(err).NotTo(HaveOccurred())
	for _, setting := range Defaults().List() {
		g.Expect(string(manual)).To(ContainSubstring("| `%s` | `%s` |", setting.Key, Format(setting)))
	}
}
