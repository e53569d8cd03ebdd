package tools_test

import (
	"fmt"
	"net/http"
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
