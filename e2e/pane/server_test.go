package pane_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

func fetch(request *http.Request) (int, string) {
	GinkgoHelper()
	reply, err := http.DefaultClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusSwitchingProtocols {
		return reply.StatusCode, ""
	}
	body, err := io.ReadAll(reply.Body)
	Expect(err).NotTo(HaveOccurred())
	return reply.StatusCode, string(body)
}

var _ = Describe("The pane's server", func() {
	It("listens on loopback only, and refuses a missing token, a foreign Origin and a foreign Host", func() {
		address, err := url.Parse(startShell(rig.NewHome().Workspace()).URL)
		Expect(err).NotTo(HaveOccurred())
		_, err = net.Dial("tcp", "127.0.0.2:"+address.Port())
		Expect(err).To(HaveOccurred(), "it answers on more than 127.0.0.1")

		get := func(path, origin, host string) string {
			request, err := http.NewRequest(http.MethodGet, "http://"+address.Host+path, nil)
			Expect(err).NotTo(HaveOccurred())
			request.Host = host
			request.Header = http.Header{
				"Origin": {origin}, "Connection": {"Upgrade"}, "Upgrade": {"websocket"},
				"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
			}
			status, body := fetch(request)
			return fmt.Sprint(status, " ", body)
		}
		own := "http://" + address.Host
		for route, success := range map[string]string{"": "200", "app.js": "200", "pane/session": "101", "pane/terminal": "101"} {
			Expect(get(address.Path+route, own, address.Host)).To(HavePrefix(success))
			Expect(get("/"+route, own, address.Host)).To(HavePrefix("403 The token"))
			Expect(get(strings.ToLower(address.Path)+route, own, address.Host)).To(HavePrefix("403 The token"))
			for _, origin := range []string{"http://localhost:1", "https://foreign.test", "null"} {
				Expect(get(address.Path+route, origin, address.Host)).To(HavePrefix("403 The Origin"))
			}
			rebound := "foreign.test:" + address.Port()
			Expect(get(address.Path+route, "http://"+rebound, rebound)).To(HavePrefix("403 The Host"))
		}
		Expect(get(address.Path+"pane/..%2Fstatus", own, address.Host)).To(HavePrefix("404"), "only the pane's routes pass")
	})

	It("never forwards its own port, and shows a refused port with the step that opens it", func() {
		hidden := rig.ServePage(`<script>tell("reached")</script>`)
		s := watch(`<a class="at" href="` + hidden.URL("/") + `">link</a>`)
		Expect(s.agent.Fails("browser_navigate", rig.Args{"url": s.shell.URL})).To(ContainSubstring("never forwarded"))

		s.person.ClickAt(s.person.Page(20, 10))
		s.person.Reads(fmt.Sprintf("localhost:%d is not forwarded", hidden.Port))
		s.person.Photograph("refused")
		Expect(hidden.Requests()).To(BeEmpty())
		s.person.Visit(hidden.URL("/"))
		hidden.Hears("reached")
	})

	It("opens the person's browser, and keeps the token off its command line", func() {
		workspace := rig.NewHome().Workspace()
		Expect(os.Chmod(workspace.Write("bin/xdg-open", "#!/bin/sh\necho \"$@\" >opening && mv opening opened"), 0o755)).To(Succeed())
		shell := &shell{cmd: workspace.Command(context.Background(), "pane")}
		shell.cmd.Env = append(shell.cmd.Env, "PATH="+workspace.Path("bin")+":"+os.Getenv("PATH"))
		Expect(shell.cmd.Start()).To(Succeed())
		DeferCleanup(shell.Kill)

		Eventually(workspace.Path).WithArguments("opened").Should(BeAnExistingFile())
		opened := strings.TrimSpace(workspace.Read("opened"))
		Expect(os.Stat(opened)).To(HaveField("Mode()", BeEquivalentTo(0o600)))
		arrive("file://"+opened).Finds("button", "Toggle browser")
	})

	It("names a workspace that is not a folder", func() {
		result := rig.NewHome().Run("pane", "--print-url", "--workspace", "nowhere")
		Expect(result.Code).NotTo(BeZero())
		Expect(result.Stderr).To(MatchRegexp(`nowhere.*not a folder`))
	})
})
