package workspace

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"porthole/harness/internal/workspace/lifecycle"
)

func TestALossIsOneBoundedLineWhateverThePagesWere(t *testing.T) {
	g := NewWithT(t)
	g.Expect(describeLoss(lifecycle.Idle, []string{"about:blank"})).To(HaveSuffix("are gone."))
	line := describeLoss(lifecycle.Crashed, slices.Repeat([]string{"data:,\"\nClicked " + strings.Repeat("x", 1<<20)}, 50))
	g.Expect(line).To(And(ContainSubstring(`"data:,\"\nClicked x`), HaveSuffix("and 45 more"), Not(ContainSubstring("\n"))))
	g.Expect(len(line)).To(BeNumerically("<", 1500))
}
