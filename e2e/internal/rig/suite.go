// Package rig is what the end-to-end suites share: private homes for the built
// binaries, an agent that speaks MCP, and fixture sites that keep their own record.
//
// A suite starts like this:
//
//	func TestMain(m *testing.M)  { rig.Main(m) }
//	func TestTools(t *testing.T) { rig.Run(t, "Tools") }
//
// What a constructor makes ends with the Ginkgo node that called it: the spec, or
// the container for BeforeAll, or the suite for BeforeSuite.
package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/netns"
)

// Patience is how long Eventually waits. It is generous, since no spec may depend on speed.
const Patience = 30 * time.Second

// callLimit is beyond the 58 s within which every tool call must end.
const callLimit = 90 * time.Second

// Main runs the tests as root of a network namespace with no route out. Every
// process that they start ends with them.
func Main(m *testing.M) {
	if err := netns.Enter(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

// Run runs the package's specs.
func Run(t *testing.T, name string) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(Patience)
	SetDefaultEventuallyPollingInterval(10 * time.Millisecond)
	suite, reporter := GinkgoConfiguration()
	suite.FailOnPending = true
	reporter.SilenceSkips = true
	reporter.NoColor = true // go test reads the output through a pipe
	BeforeEach(restartRecordings)
	JustAfterEach(attachTraces)
	RunSpecs(t, name, suite, reporter)
}

// Path returns a path inside the checkout.
func Path(elements ...string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(thisFile, "../../../..", filepath.Join(elements...))
}

// Binary returns the path of a program that `make build` wrote.
func Binary(name string) string {
	GinkgoHelper()
	path := Path("bin", name)
	Expect(path).To(BeARegularFile(), "run make build first")
	return path
}
