package rig

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Porthole runs `porthole args...` as some user, in some folder.
type Porthole func(args ...string) Result

// recordings are those of the homes that exist. Ginkgo's nodes for a whole suite can reach only a global.
var recordings sync.Map // of recording to Porthole

type recording struct{ home, workspace string }

// Record has `porthole trace` record a workspace's calls until the home is forgotten, so that
// a failed spec gets their report. A spec that must not be recorded runs `porthole trace stop`.
func Record(home, workspace string, porthole Porthole) {
	if _, begun := recordings.LoadOrStore(recording{home, workspace}, porthole); !begun {
		porthole("trace", "start", "--workspace", workspace) // it fails where the spec names a bad workspace on purpose
	}
}

// StopRecording forgets a home that is about to be removed.
func StopRecording(home string) {
	for key := range recordings.Range {
		if key.(recording).home == home {
			recordings.Delete(key)
		}
	}
}

// Trace records a workspace in which no agent starts through the rig, as when it has only `porthole call`.
func (w *Workspace) Trace() { Record(w.Home.Root, w.Dir, w.Home.Run) }

// recordRemote records the workspace that a command gives to a remote host or to a token.
func (h *Home) recordRemote(args []string) {
	switch {
	case len(args) == 2 && args[0] == "relay":
		Record(h.Root, "ssh:"+args[1], h.Run)
	case len(args) == 3 && args[0] == "token" && args[1] == "create":
		Record(h.Root, "http:"+args[2], h.Run)
	}
}

// restartRecordings keeps earlier specs out of the report of a workspace that they share.
func restartRecordings() {
	for key, porthole := range recordings.Range {
		porthole.(Porthole)("trace", "start", "--workspace", key.(recording).workspace)
	}
}

// attachTraces writes a report to e2e/traces for each workspace in which a failed spec made calls.
func attachTraces() {
	spec := CurrentSpecReport()
	if !spec.Failed() {
		return
	}
	// The user who writes a report may not be the checkout's owner.
	drafts := GinkgoT().TempDir()
	Expect(os.Chmod(drafts, 0o777)).To(Succeed())
	traces := &Workspace{Dir: Path("e2e", "traces")}
	for key, porthole := range recordings.Range {
		workspace, draft := key.(recording).workspace, filepath.Join(drafts, rand.Text())
		var summary struct{ Calls int }
		result := porthole.(Porthole)("trace", "--json", "--output", draft, "--workspace", workspace)
		if json.Unmarshal([]byte(result.Stdout), &summary) != nil || summary.Calls == 0 {
			continue
		}
		report, err := os.ReadFile(draft)
		Expect(err).NotTo(HaveOccurred())
		name := regexp.MustCompile(`\W+`).ReplaceAllString(fmt.Sprintf("%.100s %s", spec.FullText(), filepath.Base(workspace)), "-")
		AddReportEntry("trace", traces.Write(name+".html", string(report)))
	}
}
