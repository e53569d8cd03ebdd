// Package machinespecs holds the workspace machine's specs, which the suite of
// each driver runs. They share machines, since an emulated one is slow to boot.
package machinespecs

import (
	"context"
	"os/exec"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"porthole/e2e/internal/rig"
)

const (
	lanIP    = "192.168.127.2"
	shimPath = "/mnt/bromure-meta/bromure-browser-mcp.py"
)

// story is what the specs share. A dev server keeps the project's machine running.
type story struct {
	patience time.Duration
	project  *rig.Workspace
	// shimFamily is the kind of socket that the shim must use.
	shimFamily string
}

// Specs declares the specs for the driver that newHome's homes use.
func Specs(driver string, newHome func() *rig.Home, patience time.Duration) bool {
	return Describe("The workspace machine under "+driver, Ordered, ContinueOnFailure, func() {
		s := &story{patience: patience, shimFamily: "AF_VSOCK"}
		if driver == "sandbox" {
			s.shimFamily = "AF_UNIX"
		}
		BeforeAll(func() {
			s.project = newHome().Workspace()
			s.idleFor("1h") // a suspended VM would not even refuse a connection
			s.project.Write("server.py", devServer)
			s.awaitOutput(s.start(s.project, "python3", "-u", "server.py"), "listening")
		})
		s.runSpecs()
		s.agentSpecs()
	})
}

// background is a `porthole run` that goes on while a spec does other things.
type background struct {
	cmd    *exec.Cmd
	output *gbytes.Buffer
	ended  chan struct{}
}

func (s *story) start(in *rig.Workspace, command ...string) *background {
	GinkgoHelper()
	cmd := in.Command(context.Background(), append([]string{"run", "--"}, command...)...)
	output := gbytes.NewBuffer()
	cmd.Stdout, cmd.Stderr = output, output
	return launch(cmd, output)
}

func launch(cmd *exec.Cmd, output *gbytes.Buffer) *background {
	GinkgoHelper()
	run := &background{cmd: cmd, output: output, ended: make(chan struct{})}
	Expect(cmd.Start()).To(Succeed())
	go func() {
		defer close(run.ended)
		_ = cmd.Wait()
	}()
	DeferCleanup(func() {
		_ = cmd.Process.Kill()
		<-run.ended
	})
	return run
}

func (s *story) awaitOutput(run *background, pattern string) {
	GinkgoHelper()
	Eventually(run.output, s.patience).Should(gbytes.Say("%s", pattern))
}

func (s *story) awaitStatus(run *background) int {
	GinkgoHelper()
	Eventually(run.ended, s.patience).Should(BeClosed())
	return run.cmd.ProcessState.ExitCode()
}

// shell runs a script in a workspace's machine, which it may have to boot.
func (s *story) shell(in *rig.Workspace, script string) rig.Result {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), s.patience)
	defer cancel()
	return rig.Finish(in.Command(ctx, "run", "--", "sh", "-ec", script))
}
