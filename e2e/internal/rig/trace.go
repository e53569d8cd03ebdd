package rig

import (
	"os"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Trace records the workspace's calls until the spec ends. If the spec
// fails, their report is written to e2e/traces and named in the failure.
func (w *Workspace) Trace() {
	GinkgoHelper()
	w.Run("trace", "start").OK()
	DeferCleanup(func() {
		spec := CurrentSpecReport()
		if !spec.Failed() {
			return
		}
		name := regexp.MustCompile(`\W+`).ReplaceAllString(spec.FullText(), "-")
		report := Path("e2e", "traces", name[:min(len(name), 120)]+".html")
		Expect(os.MkdirAll(Path("e2e", "traces"), 0o755)).To(Succeed())
		w.Run("trace", "--output", report).OK()
		AddReportEntry("trace", report)
	})
}
