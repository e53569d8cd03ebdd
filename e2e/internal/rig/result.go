package rig

import (
	"bytes"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 after a signal
}

// Finish runs a command to its end. A failing exit status is a result, not a failure of the spec.
func Finish(cmd *exec.Cmd) Result {
	GinkgoHelper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	Expect(cmd.Start()).To(Succeed())
	err := cmd.Wait()
	GinkgoWriter.Printf("$ %.300s (error: %v)\n%.2000s%.2000s", cmd, err, &stdout, &stderr)
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// OK insists that the command succeeded, and returns its output.
func (r Result) OK() string {
	GinkgoHelper()
	Expect(r.Code).To(BeZero(), "the command failed: %s%s", r.Stdout, r.Stderr)
	return r.Stdout
}
