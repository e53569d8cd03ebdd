package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"porthole/harness/internal/browser"
	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

type tabID struct {
	ID int `json:"id" need:""`
}

func tabTools() []tool {
	return []tool{
		plainTool("browser_new_tab", "Open a tab and make it current.", newTab),
		plainTool("browser_list_tabs", "List the tabs, popups included.", listTabs).reading(),
		plainTool("browser_activate_tab", "Make a tab current.", activateTab),
		plainTool("browser_close_tab", "Close a tab.", func(ctx context.Context, c *call, in tabID) (string, error) {
			t, err := c.tabToChange(ctx, in.ID)
			if err != nil {
				return "", err
			}
			return c.agent.CloseTab(ctx, t)
		}),
	}
}

func newTab(ctx context.Context, c *call, in struct {
	URL string `json:"url"`
},
) (string, error) {
	to, err := c.prepare(ctx, cmp.Or(in.URL, "about:blank"), nil)
	if err != nil {
		return "", err
	}
	t, err := c.agent.OpenTab(ctx)
	if err != nil {
		return "", err
	}
	c.agent.Activate(t)
	opened := fmt.Sprintf("Opened tab %d.", t.ID())
	if in.URL == "" {
		return opened, nil
	}
	words, err := c.open(ctx, t.ID(), to)
	if err != nil {
		return "", fmt.Errorf("%s %w", opened, err)
	}
	return opened + "\n" + words, nil
}

func listTabs(ctx context.Context, c *call, _ struct{}) (string, error) {
	if err := c.connect(ctx); err != nil {
		return "", err
	}
	current, err := c.agent.Current(ctx)
	if err != nil {
		return "", err
	}
	type row struct {
		ID     int    `json:"id"`
		Title  string `json:"title"`
		URL    string `json:"url"`
		Active bool   `json:"active"`
	}
	tabs := c.agent.Browser().Describe(ctx)
	room := text.MaxBody / max(len(tabs), 1) / 3
	rows := make([]row, len(tabs))
	for i, info := range tabs {
		rows[i] = row{info.ID, text.Clip(mask.Text(info.Title), min(room, 200)), text.Clip(mask.Text(info.URL), min(room, 1000)), info.ID == current.ID()}
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(rows)
	return strings.TrimSpace(encoded.String()), err
}

func (c *call) tabToChange(ctx context.Context, id int) (*browser.Tab, error) {
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	if c.agent.Browser().TakenOver() {
		return nil, browser.ErrTakenOver
	}
	return c.agent.Tab(ctx, cmp.Or(id, -1))
}

func activateTab(ctx context.Context, c *call, in tabID) (string, error) {
	t, err := c.tabToChange(ctx, in.ID)
	if err != nil {
		return "", err
	}
	c.agent.Activate(t)
	if err := c.visitTab(ctx, in.ID); err != nil {
		return "", err
	}
	words, err := c.visit.Describe(ctx)
	if err != nil {
		words = err.Error() // The tab is current all the same.
	}
	return fmt.Sprintf("Tab %d is current.\n%s", in.ID, words), nil
}
