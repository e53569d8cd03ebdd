package guest

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheLargestProcessPaysForTheBrowsersMemory(t *testing.T) {
	g := NewWithT(t)
	use := memoryUse{7: 100, 8: 700, 9: 200}
	g.Expect(use.victim(1000)).To(BeZero())
	g.Expect(use.victim(999)).To(Equal(8))
}
