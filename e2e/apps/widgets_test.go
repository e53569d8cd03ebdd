package apps_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("Widgets of popular libraries, judged by the app's own state", Ordered, ContinueOnFailure, func() {
	var (
		workspace *rig.Workspace
		agent     *rig.Agent
		backend   *rig.Site
		url       string
	)

	stateOf := func(widget string) string {
		GinkgoHelper()
		agent.Evaluate(`report('` + widget + `')`)
		told := backend.Told()
		return told[len(told)-1]
	}

	BeforeAll(func() {
		workspace = rig.NewHome().Workspace()
		backend = rig.Serve(nil)
		url = startVite(workspace, "widgets", backend)
		agent = workspace.Agent()
	})

	BeforeEach(func() {
		agent.Navigate(url)
		agent.Do("browser_wait_for", rig.Args{"text": "Customer 0", "timeout": 55_000}) // Vite bundles the libraries at the first visit
	})

	DescribeTable("one browser_fill sets",
		func(widget, value, state string) {
			agent.Fill(agent.Ref(widget), value)
			Expect(stateOf(widget)).To(Equal(state))
		},
		Entry("a controlled React input", "Name", "Zoë", "Zoë"),
		Entry("an IMask field, from digits", "Phone", "4155550123", "4155550123"),
		Entry("an IMask field, as it is shown", "Phone", "(415) 555-0123", "4155550123"),
		Entry("react-datepicker", "Delivery", "04/09/2031", "2031-04-09"),
		Entry("a Radix slider", "Budget", "730", "730"),
		Entry("react-select", "Country", "Guinea", "Guinea"),
		Entry("a Radix select", "Plan", "Team", "Team"),
		Entry("a Downshift combobox", "City", "York", "York"),
		Entry("a Tiptap editor", "Notes", "First line\nSecond line", "First line\nSecond line"),
		Entry("a Tiptap editor, to nothing", "Notes", "", ""),
		Entry("CodeMirror, beyond the lines that it draws", "Code", strings.Repeat("  next();\n", 3000), strings.Repeat("  next();\n", 3000)),
		Entry("CodeMirror, which closes brackets and indents", "Code", "if (a) {\n  b(\"c\");\n}", "if (a) {\n  b(\"c\");\n}"),
	)

	DescribeTable("one browser_fill sets Monaco, which indents and closes what is typed",
		func(query string) {
			agent.Navigate(url + query)
			agent.Do("browser_wait_for", rig.Args{"selector": "label=Script", "timeout": 55_000})
			for _, code := range []string{"if (a) {\n  b();\n}\nreturn c;", strings.Repeat("if (a) {\n\tb();\n", 40), ""} {
				agent.Fill("label=Script", code)
				Expect(stateOf("Script")).To(Equal(code))
			}
		},
		Entry("through an edit context", "?monaco"),
		Entry("through a hidden textarea", "?monaco&textarea"),
	)

	DescribeTable("a wrong option is an error that lists the real ones, and changes nothing",
		func(widget, state, option string) {
			Expect(agent.Fails("browser_fill", rig.Args{"selector": "label=" + widget, "value": "Atlantis"})).To(ContainSubstring(option))
			Expect(stateOf(widget)).To(Equal(state))
			agent.Fill("label=Name", "Usable")
			Expect(stateOf("Name")).To(Equal("Usable"))
		},
		Entry("react-select", "Country", "Peru", "Norway"),
		Entry("a Radix select", "Plan", "Free", "Team Plus"),
	)

	It("goes on to the next field while the calendar is open", func() {
		agent.Do("browser_steps", rig.Args{"steps": []rig.Args{
			{"action": "fill", "selector": "label=Delivery", "value": "12/24/2031"},
			{"action": "fill", "selector": "label=Budget", "value": "0"},
			{"action": "fill", "selector": "label=Plan", "value": "Team Plus"},
		}})
		Expect([]string{stateOf("Delivery"), stateOf("Budget"), stateOf("Plan")}).To(Equal([]string{"2031-12-24", "0", "Team Plus"}))
	})

	It("picks a day from the calendar", func() {
		agent.Click("label=Delivery")
		agent.Click(agent.Ref("Choose Tuesday, January 22nd, 2030"))
		Expect(stateOf("Delivery")).To(Equal("2030-01-22"))
	})

	It("reorders a dnd-kit list", func() {
		snapshot := agent.Snapshot()
		agent.Do("browser_drag", rig.Args{"selector": rig.RefIn(snapshot, "Design"), "to": rig.RefIn(snapshot, "Test")})
		Expect(stateOf("Priorities")).To(Equal("Build,Test,Design,Ship"))
	})

	It("reaches a far row of a TanStack virtual list", func() {
		Expect(agent.Snapshot()).To(And(ContainSubstring("scroll"), Not(ContainSubstring("Customer 7000"))))
		agent.Do("browser_scroll", rig.Args{"selector": "#customers", "y": 7000 * 30})
		agent.Click(agent.Ref("Customer 7000"))
		Expect(stateOf("Customers")).To(Equal("7000"))
	})
})
