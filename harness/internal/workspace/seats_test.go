package workspace

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func TestASeatIsWaitedForBrieflyAndThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, seats, began := NewWithT(t), newSeats(), time.Now()
		g.Expect(seats.take(t.Context(), 1)).To(Succeed())
		time.AfterFunc(time.Second, seats.leave)
		g.Expect(seats.take(t.Context(), 1)).To(Succeed())
		g.Expect(time.Since(began)).To(Equal(time.Second))

		g.Expect(seats.take(t.Context(), 1)).To(MatchError(ContainSubstring("max_browsers 2")))
		g.Expect(time.Since(began)).To(Equal(4 * time.Second))
		g.Expect(seats.taken()).To(Equal(1))
	})
}
