package pane_test

import (
	"context"
	"encoding/json"
	"net/url"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

// bareClient speaks the pane's protocol on the control socket, with no shell and no page.
type bareClient struct {
	ctx    context.Context
	socket *websocket.Conn
}

func connect(workspace *rig.Workspace) *bareClient {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), 3*rig.Patience)
	DeferCleanup(cancel)
	client := api.NewClient(api.Home{Dir: workspace.Home.Dir})
	socket, _, err := websocket.Dial(ctx, api.BaseURL+api.PanePath+"?folder="+url.QueryEscape(workspace.Dir), &websocket.DialOptions{HTTPClient: client.HTTP()})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(-1)
	return &bareClient{ctx, socket}
}

func (c *bareClient) send(command any) {
	GinkgoHelper()
	Expect(wsjson.Write(c.ctx, c.socket, command)).To(Succeed())
}

func (c *bareClient) await(wanted func(api.PaneEvent) bool) api.PaneEvent {
	GinkgoHelper()
	for {
		_, message, err := c.socket.Read(c.ctx)
		Expect(err).NotTo(HaveOccurred())
		var event api.PaneEvent
		if json.Unmarshal(message, &event) == nil && wanted(event) {
			return event
		}
	}
}

func picking(event api.PaneEvent) bool {
	return event.State != nil && event.State.Browser != nil && event.State.Browser.PickEnds != 0
}

var _ = Describe("The pane's protocol", func() {
	It("carries a pick through the control API, and survives what is not a command", func() {
		site, workspace := rig.ServePage(placed+tellsClicks+`<button class="at" id="buy">Buy</button>`), rig.NewHome().Workspace()
		agent := workspace.Agent()
		agent.Navigate(site.URL("/"))
		Expect(agent.Fails("browser_ask_human", rig.Args{"message": "Anyone?"})).To(ContainSubstring("porthole pane"))

		client := connect(workspace)
		client.send(api.PaneCommand{Show: &api.Show{Visible: true, Page: api.Size{Width: -1, Height: 1 << 40}, Scale: 1e9}})
		client.await(func(event api.PaneEvent) bool { return event.State != nil && event.State.Browser != nil })
		for _, bad := range []any{"text", map[string]any{"zoom": "big"}, map[string]any{"tab": map[string]any{"action": "fly"}}, map[string]any{}} {
			client.send(bad)
			Expect(client.await(func(event api.PaneEvent) bool { return event.Reply != nil }).Reply.Error).NotTo(BeEmpty())
		}

		pick := agent.Begin("browser_pick_element", nil)
		ends := time.UnixMilli(client.await(picking).State.Browser.PickEnds)
		Expect(time.Until(ends)).To(BeNumerically("~", 45*time.Second, 15*time.Second))
		for _, kind := range []api.MouseType{api.MouseDown, api.MouseUp} {
			client.send(api.PaneCommand{Mouse: &api.Mouse{Type: kind, At: api.Point{X: 20, Y: 20}, Clicks: 1}})
		}
		Expect(pick.Wait().OK()).To(ContainSubstring("#buy"))
		agent.Evaluate(`tell("after")`)
		Eventually(site.Told).Should(Equal([]string{"after"}))
	})
})
