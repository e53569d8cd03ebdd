package guest

import (
	"os/exec"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"
)

func TestBatchesOnlyWhileOthersLeaveTheHostRoom(t *testing.T) {
	g, before := NewWithT(t), processorTime{all: 9000, idle: 100, own: 500}
	after := func(idle, own int64) processorTime {
		return processorTime{all: before.all + 100, idle: before.idle + idle, own: before.own + own}
	}
	g.Expect(policyFor(before, after(95, 0))).To(Equal(unix.SCHED_BATCH), "an idle host")
	g.Expect(policyFor(before, after(0, 80))).To(Equal(unix.SCHED_BATCH), "a host that the browser fills")
	g.Expect(policyFor(before, after(0, 20))).To(Equal(unix.SCHED_NORMAL), "a host that a build fills")
}

func TestReschedulingKeepsThePriority(t *testing.T) {
	g, child := NewWithT(t), exec.CommandContext(t.Context(), "sleep", "60")
	g.Expect(child.Start()).To(Succeed())
	t.Cleanup(func() { _ = child.Wait() })
	g.Expect(unix.Setpriority(unix.PRIO_PROCESS, child.Process.Pid, 19)).To(Succeed())
	for _, policy := range []int{unix.SCHED_BATCH, unix.SCHED_NORMAL} {
		reschedule(strconv.Itoa(child.Process.Pid), policy)
		g.Expect(unix.SchedGetAttr(child.Process.Pid, 0)).To(And(HaveField("Policy", uint32(policy)), HaveField("Nice", int32(19))))
	}
}
