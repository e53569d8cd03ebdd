package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

const defaultWait = 10 * time.Second

type readArguments struct {
	Selector string `json:"selector"`
	Offset   int    `json:"offset"`
	onTab
}

type waitArguments struct {
	Selector string `json:"selector"`
	Text     string `json:"text"`
	Gone     bool   `json:"gone"`
	Timeout  *int   `json:"timeout" doc:"ms, default 10000"`
	onTab
}

type evaluateArguments struct {
	Expression string `json:"expression" need:""`
	onTab
}

func readingTools() []tool {
	return []tool{
		formatTool("browser_snapshot", "The page's text and controls, with refs like @e12.", page.Snapshot, "lines"),
		formatTool("browser_get_text", "The visible text as Markdown.", page.Text, "characters"),
		formatTool("browser_get_html", "Outer HTML.", page.HTML, "characters"),
		formatTool("browser_get_links", "Links, as JSON.", page.Links, "links"),
		tabTool("browser_evaluate", "Run JavaScript in the page; returns the awaited value.",
			func(ctx context.Context, c *call, in evaluateArguments) (string, error) {
				c.verbatim = true
				return c.visit.Evaluate(ctx, in.Expression)
			}),
		tabTool("browser_wait_for", "Wait until a selector or text shows, or is gone.", waitFor).reading(),
	}
}

func formatTool(name, description string, format page.Format, unit string) tool {
	return readTool(name, description, func(ctx context.Context, c *call, in readArguments) (string, error) {
		if in.Offset < 0 {
			return "", errors.New("offset must not be negative. Use the one that the last reply gave.")
		}
		part, err := c.visit.Tab.Page().Read(ctx, format, in.Selector, in.Offset, text.MaxBody-200)
		if err != nil {
			return "", err
		}
		if in.Offset > 0 && in.Offset >= part.Total {
			return "", fmt.Errorf("offset %d is past the end: there are %d %s.", in.Offset, part.Total, unit)
		}
		words := strings.Join(part.Lines, "\n")
		if format == page.Links {
			words = "[" + strings.Join(part.Lines, ",") + "]"
		}
		if part.Next < part.Total {
			words += fmt.Sprintf("\n(Cut at %d of %d %s. Call again with offset %[1]d.)", part.Next, part.Total, unit)
		}
		return cmp.Or(words, "(Nothing is shown there.)"), nil
	})
}

func waitFor(ctx context.Context, c *call, in waitArguments) (words string, err error) {
	wait := page.Wait{Selector: strings.TrimSpace(in.Selector), Text: strings.TrimSpace(in.Text), Gone: in.Gone, Timeout: defaultWait}
	if wait.Selector == "" && wait.Text == "" {
		return "", errors.New("browser_wait_for needs a selector or a text to wait for.")
	}
	if in.Timeout != nil {
		if *in.Timeout < 0 {
			return "", errors.New("timeout must not be negative.")
		}
		wait.Timeout = time.Duration(min(*in.Timeout, 1e6)) * time.Millisecond
	}
	wait.Timeout = min(wait.Timeout, time.Until(c.waitUntil).Truncate(time.Second))
	c.visit.StepAside()
	err = c.visit.Watch(ctx, func(ctx context.Context) (err error) {
		words, err = c.visit.Tab.Page().WaitFor(ctx, wait)
		return err
	})
	return words, err
}
