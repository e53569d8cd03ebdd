package tools_test

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// From its second action on, a tab's timers are traced rather than watched for a fixed time.
var _ = DescribeTable("Each of several clicks reports the work of",
	func(script string) {
		visit(`<p id=out></p><script>let round = 0; const done = () => out.textContent = 'Round ' + ++round</script>
			<button onclick="` + script + `">Go</button>`)
		for round := 1; round <= 3; round++ {
			Expect(agent.Click("button")).To(says(fmt.Sprintf(`+ "Round %d"`, round)))
		}
	},
	Entry("a timer with no delay", `setTimeout(done)`),
	Entry("a debounce beside a long timer", `setTimeout(done, 120); setTimeout(() => {}, 60000)`),
	Entry("a timer that another set", `setTimeout(() => setTimeout(done, 30), 40)`),
	Entry("a timer that starts a request", `setTimeout(() => fetch('/').then(done), 60)`),
)

var _ = It("A navigation reports the work of a timer that was set late in a slow load", func() {
	slow := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(450 * time.Millisecond)
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = w.Write([]byte(`setTimeout(() => document.body.append('Ready'), 120)`))
	})
	site := rig.Serve(rig.Routes{"/": rig.Page(`<h1>App</h1><script>setInterval(() => {}, 30000)</script><script src=/app.js></script>`), "/app.js": slow})
	Expect(agent.Navigate(site.URL("/"))).To(says("Ready"))
})

var _ = It("A fetch whose body the page never reads is not called pending", func() {
	visitSite(rig.Routes{
		"/": rig.Page(`<button onclick="fetch('/save').then(() => this.after('Saved'))">Go</button>`),
		"/save": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			_, _ = w.Write([]byte("ok"))
		}),
	})
	Expect(agent.Click("button")).To(And(says("Saved"), omits("pending")))
})

var _ = It("A second snapshot of a large page shows a value that changed without a mutation", func() {
	visit(`<input aria-label=Filter id=filter><table>` + strings.Repeat(`<tr><td>Widget<td><a href=#>Edit</a>`, 2000))
	first := agent.Do("browser_snapshot", nil)
	Expect(agent.Do("browser_snapshot", nil)).To(Equal(first))
	agent.Evaluate(`filter.value = 'gadgets'`)
	Expect(agent.Do("browser_snapshot", nil)).To(says("gadgets"))
})
