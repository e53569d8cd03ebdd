package docs_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// configuredCommand returns the command line that a client's row of the README has it start.
func configuredCommand(client string) []string {
	GinkgoHelper()
	rows := captures(`(?m)^\| `+client+" \\|.*`(.+)` \\|$", read(rig.Path("README.md")))
	Expect(rows).To(HaveLen(1))
	if _, command, registers := strings.Cut(rows[0], " -- "); registers {
		return strings.Fields(command)
	}
	var file map[string]map[string]struct {
		Command string
		Args    []string
	}
	Expect(json.Unmarshal([]byte(rows[0]), &file)).To(Succeed())
	var command []string
	for _, servers := range file {
		command = append([]string{servers["porthole"].Command}, servers["porthole"].Args...)
	}
	return command
}

var _ = Describe("The README", func() {
	var commands []string
	BeforeEach(func() {
		commands = captures(`(?m)^(make .*?) *#`, read(rig.Path("README.md")))
		Expect(commands).To(HaveLen(2))
	})
	inCheckout := func(command string, env ...string) string {
		GinkgoHelper()
		cmd := exec.Command("sh", "-c", command)
		cmd.Dir, cmd.Env = rig.Path(), append(append(os.Environ(), "MAKEFLAGS="), env...)
		return rig.Finish(cmd).OK()
	}

	It("opens a page and saves a screenshot with its first command", func() {
		site, screenshot := rig.ServePage(`<script>tell("opened")</script>`), rig.Path("screenshot.png")
		Expect(os.RemoveAll(screenshot)).To(Succeed())
		DeferCleanup(os.RemoveAll, screenshot)
		inCheckout(commands[0], "URL="+site.URL("/"))
		site.Hears("opened")
		Expect(read(screenshot)).To(HavePrefix("\x89PNG"))
	})

	// That command runs this suite, so here it only says what it would do.
	It("reaches the unit tests and the suites with its second", func() {
		Expect(inCheckout(commands[1]+" --dry-run", "SUITES=docs")).To(MatchRegexp(`(?s)ci/setup.*go test -race.*go test .*\./e2e/docs`))
	})

	DescribeTable("gives a configuration that serves the project to", func(client string) {
		project, site := rig.NewHome().Workspace(), rig.ServePage(`<script>tell("opened")</script>`)
		command := configuredCommand(client)
		Expect(command[0]).To(Equal("porthole"))
		cmd := project.Command(context.Background(), command[1:]...)
		for i, arg := range cmd.Args {
			if arg == "${workspaceFolder}" { // such a client starts its servers anywhere
				cmd.Args[i], cmd.Dir = project.Dir, "/"
			}
		}
		agent := rig.Connect(cmd)
		agent.Navigate(site.URL("/"))
		site.Hears("opened")
		agent.Do("browser_screenshot", rig.Args{"path": "page.png"})
		Expect(project.Read("page.png")).To(HavePrefix("\x89PNG"))
	}, Entry(nil, "Claude Code"), Entry(nil, "Codex"), Entry(nil, "Cursor"), Entry(nil, "VS Code"))
})
