package tools

import (
	"context"
	"errors"
	"strings"
)

type askArguments struct {
	Message string `json:"message" need:""`
}

func personTools() []tool {
	return []tool{
		tabTool("browser_pick_element", "Let the person click an element in the pane; returns its selector and ref.",
			func(ctx context.Context, c *call, _ onTab) (string, error) { return c.visit.Pick(ctx, c.waitUntil) }).reading(),
		plainTool("browser_ask_human", "Ask the person to do something in the pane, like signing in, and wait for Done.", askHuman),
	}
}

func askHuman(ctx context.Context, c *call, in askArguments) (string, error) {
	if strings.TrimSpace(in.Message) == "" {
		return "", errors.New("message is empty. Say what the person should do.")
	}
	if err := c.connect(ctx); err != nil {
		return "", err
	}
	c.arrival.Leave()
	waiting, cancel := context.WithDeadline(ctx, c.waitUntil)
	defer cancel()
	err := c.workspace.AskHuman(waiting, in.Message)
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		return "The person has not pressed Done yet. Call again to keep waiting.", nil
	}
	return "The person pressed Done.", err
}
