package harness_test

import (
	"encoding/json"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

var _ = Describe("porthole call", Ordered, ContinueOnFailure, func() {
	var (
		project *rig.Workspace
		site    *rig.Site
	)
	BeforeAll(func() {
		project = rig.NewHome().Workspace()
		project.Trace()
	})
	BeforeEach(func() {
		site = rig.ServePage(`<title>Sign up</title><input aria-label=Name id=who><button onclick="tell(who.value)">Send</button>`)
	})

	It("opens a page and saves a screenshot in one command", func() {
		Expect(project.Run("call", "navigate", "url="+site.URL("/"), "screenshot", "path=out/home.png").OK()).To(ContainSubstring("Sign up"))
		Expect(project.Read("out/home.png")).To(HavePrefix("\x89PNG"))
		Expect(project.Run("call", "screenshot").OK()).To(ContainSubstring("not saved: add path=FILE"))
	})

	It("keeps one page across a script's commands", func() {
		project.Run("call", "browser_navigate", `{"url": "`+site.URL("/")+`"}`).OK()
		fill := project.Command(GinkgoT().Context(), "call", "fill", "-")
		fill.Stdin = strings.NewReader(`{"selector": "label=Name", "value": "Ada \"$HOME\" é"}`)
		rig.Finish(fill).OK()
		project.Run("call", "click", "selector=text=Send").OK()
		site.Hears(`Ada "$HOME" é`)
	})

	It("stops at a tool's error with status 1, and at a slip in the command with 2", func() {
		failed := project.Run("call", "evaluate", "expression=missing()", "navigate", "url="+site.URL("/"))
		Expect(failed).To(And(HaveField("Code", 1), HaveField("Stdout", ""), HaveField("Stderr", ContainSubstring("missing is not defined"))))
		slip := project.Run("call", "navigate", "url="+site.URL("/"), "screnshot")
		Expect(slip).To(And(HaveField("Code", 2), HaveField("Stderr", ContainSubstring("Did you mean browser_screenshot?"))))
		Expect(site.Requests()).To(BeEmpty())
	})

	It("prints JSON for scripts", func() {
		var result api.CallResult
		Expect(json.Unmarshal([]byte(project.Run("call", "--json", "screenshot").OK()), &result)).To(Succeed())
		Expect(result.Content).To(ContainElement(And(HaveField("Type", "image"), HaveField("Data", Not(BeEmpty())))))
	})

	It("writes nothing outside the workspace, in .git or in Porthole's state", func() {
		elsewhere := project.Home.Workspace()
		Expect(os.Symlink(elsewhere.Dir, project.Path("link"))).To(Succeed())
		for _, path := range []string{elsewhere.Path("a.png"), "link/a.png", ".git/a.png"} {
			Expect(project.Run("call", "screenshot", "path="+path).Code).To(Equal(1))
		}
		Expect(os.ReadDir(elsewhere.Dir)).To(BeEmpty())
		Expect(project.Path(".git")).NotTo(BeAnExistingFile())
		Expect(project.Home.Run("call", "screenshot", "path=state/a.png").Stderr).To(ContainSubstring("own state"))
	})
})

var _ = Describe("The command line", func() {
	var home *rig.Home
	BeforeEach(func() { home = rig.NewHome() })

	It("has a version, help with examples, a list of tools and completions, and starts nothing for them", func() {
		Expect(home.Run("--version").OK()).To(MatchRegexp(`^porthole \S+\n$`))
		for _, command := range []string{"mcp", "call", "serve", "settings", "status", "doctor", "token", "tools"} {
			Expect(home.Run(command, "--help").OK()).To(ContainSubstring("Examples:"))
		}
		Expect(home.Run("tools", "navigate").OK()).To(HavePrefix("navigate url= [ports=]"))
		Expect(home.Run("completion", "bash").OK()).To(ContainSubstring("complete "))
		Expect(home.Run("__complete", "call", "navigate", "u").OK()).To(HavePrefix("url=\n"))
		Expect(home.Run("__complete", "settings", "set", "").OK()).To(ContainSubstring("stay_signed_in"))
		Expect(home.Dir).NotTo(BeAnExistingFile())
	})

	DescribeTable("names a mistake", func(line string, code int, message string) {
		Expect(home.Run(strings.Fields(line)...)).To(And(
			HaveField("Code", code), HaveField("Stdout", ""), HaveField("Stderr", ContainSubstring(message))))
	},
		Entry(nil, "statsu", 2, "status"),
		Entry(nil, "status --jsn", 2, "unknown flag"),
		Entry(nil, "stop now", 2, "--help"),
		Entry(nil, "token crate x", 2, "crate"),
		Entry(nil, "call", 2, "name a tool"),
		Entry(nil, "mcp --workspace nowhere", 1, `"nowhere" is not a folder`),
		Entry(nil, "settings set port 80", 2, "Did you mean ports?"),
		Entry(nil, "settings set ports eighty", 2, "not a port"),
	)
})

var _ = Describe("porthole doctor", func() {
	verdicts := func(result rig.Result) map[string]string {
		var findings []struct{ Check, Verdict, Detail string }
		Expect(json.Unmarshal([]byte(result.Stdout), &findings)).To(Succeed())
		byCheck := map[string]string{}
		for _, finding := range findings {
			byCheck[finding.Check] = finding.Verdict + ": " + finding.Detail
		}
		return byCheck
	}

	It("loads a page on a healthy computer", func() {
		result := rig.NewHome().Run("doctor", "--json")
		Expect(result.Code).To(BeZero())
		Expect(verdicts(result)).To(And(
			HaveKeyWithValue("namespaces", HavePrefix("ok")),
			HaveKeyWithValue("image", MatchRegexp("^note.*porthole image install")),
			HaveKeyWithValue("page load", HavePrefix("ok"))))
	})

	It("gives the fix for what is missing", func() {
		result := rig.NewHome("PATH=/nonexistent").Run("doctor", "--json")
		Expect(result.Code).To(Equal(1))
		Expect(verdicts(result)).To(And(
			HaveKeyWithValue("bubblewrap", MatchRegexp("^failed.*install")),
			HaveKeyWithValue("chromium", MatchRegexp("^failed.*install")),
			HaveKeyWithValue("page load", HavePrefix("failed"))))
	})

	It("finds a Chromium that is there and does not work", func() {
		result := rig.NewHome("PORTHOLE_CHROMIUM=/usr/bin/false").Run("doctor", "--json")
		Expect(result.Code).To(Equal(1))
		Expect(verdicts(result)).To(HaveKeyWithValue("page load", MatchRegexp("^failed.*Chromium.*status 1")))
	})
})
