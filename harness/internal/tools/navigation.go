package tools

import (
	"context"
	"fmt"

	"porthole/harness/internal/browser"
)

type navigateArguments struct {
	URL   string `json:"url" need:""`
	Ports []int  `json:"ports" doc:"Other local ports the page needs"`
	onTab
}

func navigationTools() []tool {
	return []tool{
		plainTool("browser_navigate", "Open a URL; localhost is your workspace. Returns the title, status and a snapshot with refs.",
			func(ctx context.Context, c *call, in navigateArguments) (string, error) {
				to, err := c.prepare(ctx, in.URL, in.Ports)
				if err != nil {
					return "", err
				}
				return c.open(ctx, in.Tab, to)
			}),
		navigationTool("browser_back", "Go back.", (*browser.Tab).Back),
		navigationTool("browser_forward", "Go forward.", (*browser.Tab).Forward),
		navigationTool("browser_reload", "Reload. Revives a frozen or crashed tab.", (*browser.Tab).Reload),
	}
}

// prepare reads a URL, and forwards the workspace's ports that the agent has named.
func (c *call) prepare(ctx context.Context, url string, ports []int) (browser.Address, error) {
	for _, port := range ports {
		if port < 1 || port > 65535 {
			return browser.Address{}, fmt.Errorf("ports must be between 1 and 65535, not %d.", port)
		}
	}
	if err := c.connect(ctx); err != nil {
		return browser.Address{}, err
	}
	b := c.agent.Browser()
	if b.TakenOver() {
		return browser.Address{}, browser.ErrTakenOver
	}
	to, err := b.ParseAddress(url)
	if to.Port != 0 {
		ports = append(ports, to.Port)
	}
	for _, port := range ports {
		if err == nil {
			err = c.workspace.Forward(ctx, port)
		}
	}
	return to, err
}

func (c *call) open(ctx context.Context, tab int, to browser.Address) (string, error) {
	if err := c.visitTab(ctx, tab); err != nil {
		return "", err
	}
	return c.visit.Go(ctx, func(ctx context.Context) error { return c.visit.Tab.Navigate(ctx, to) })
}
