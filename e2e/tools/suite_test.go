// Package tools_test holds the browser tools to their contract, on pages that report what happened to them.
package tools_test

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"porthole/e2e/internal/rig"
)

func TestMain(m *testing.M)  { rig.Main(m) }
func TestTools(t *testing.T) { rig.Run(t, "Tools") }

type args = rig.Args

const maxReplyBytes = 24_000

// save reports a click, and whether it was the browser's own.
const save = `<button id=save onclick="tell(event.isTrusted ? 'saved' : 'untrusted')">Save</button>`

// The specs share one browser, and each starts on its only tab, which is blank.
var (
	workspace *rig.Workspace
	agent     *rig.Agent
)

var _ = BeforeSuite(func() {
	workspace = rig.NewHome().Workspace()
	agent = workspace.Agent()
	agent.Navigate("about:blank")
})

var _ = AfterEach(func() {
	open := tabs(agent)
	if len(open) == 1 && !CurrentSpecReport().Failed() {
		agent.Navigate("about:blank")
		return
	}
	agent.Do("browser_new_tab", nil)
	for _, tab := range open {
		agent.Call("browser_close_tab", args{"id": tab.ID}) // a popup may have closed itself meanwhile
	}
})

// visit serves one page and opens it.
func visit(html string) *rig.Site {
	GinkgoHelper()
	return visitSite(rig.Routes{"/": rig.Page(html)})
}

// visitSite serves a site and opens its root.
func visitSite(routes rig.Routes) *rig.Site {
	GinkgoHelper()
	site := rig.Serve(routes)
	agent.Navigate(site.URL("/"))
	return site
}

// hearsOnly waits for these reports, and insists that there are no others.
func hearsOnly(site *rig.Site, reports ...any) {
	GinkgoHelper()
	Eventually(site.Told).Should(ConsistOf(reports...))
	Consistently(site.Told, 30*time.Millisecond).Should(ConsistOf(reports...))
}

// says matches a reply that holds each of the facts, in any order.
func says(facts ...string) types.GomegaMatcher {
	var each []types.GomegaMatcher
	for _, fact := range facts {
		each = append(each, ContainSubstring(fact))
	}
	return And(each...)
}

// omits matches a reply that holds none of the texts.
func omits(texts ...string) types.GomegaMatcher {
	var each []types.GomegaMatcher
	for _, text := range texts {
		each = append(each, Not(ContainSubstring(text)))
	}
	return And(each...)
}

// mentions matches a reply that holds the pattern, in any case.
func mentions(pattern string) types.GomegaMatcher { return MatchRegexp("(?i)" + pattern) }

// lineWith returns the first line of a reply that holds the text.
func lineWith(reply, text string) string {
	GinkgoHelper()
	Expect(reply).To(ContainSubstring(text))
	return regexp.MustCompile(`(?m)^.*` + regexp.QuoteMeta(text) + `.*$`).FindString(reply)
}

// decodeList reads the JSON array of a reply. Late effects may come before it, and a note after it.
func decodeList[T any](reply string) []T {
	GinkgoHelper()
	start := regexp.MustCompile(`(?m)^\[`).FindStringIndex(reply)
	Expect(start).NotTo(BeNil(), "no JSON array in: %s", reply)
	var list []T
	Expect(json.NewDecoder(strings.NewReader(reply[start[0]:])).Decode(&list)).To(Succeed())
	return list
}

type tab struct {
	ID         any
	Title, URL string
	Active     bool
}

func tabs(of *rig.Agent) []tab {
	GinkgoHelper()
	return decodeList[tab](of.Do("browser_list_tabs", nil))
}

// tabAt waits for a tab whose URL holds the text.
func tabAt(url string) tab {
	GinkgoHelper()
	var found tab
	Eventually(func() []tab { return tabs(agent) }).Should(ContainElement(HaveField("URL", ContainSubstring(url)), &found))
	return found
}

// nextOffset returns the offset that continues a reply, or 0 if it was not cut.
func nextOffset(reply string) int {
	matches := regexp.MustCompile(`offset\W{1,3}(\d+)`).FindAllStringSubmatch(reply, -1)
	if matches == nil {
		return 0
	}
	offset, _ := strconv.Atoi(matches[len(matches)-1][1])
	return offset
}
