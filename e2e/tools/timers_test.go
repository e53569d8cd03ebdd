package tools_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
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
