package tools

import (
	"context"
	"fmt"

	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/page"
)

const maxSteps = 100

type target struct {
	Selector string `json:"selector" need:""`
	onTab
}

type clickArguments struct {
	Selector  string   `json:"selector" need:"" doc:"@e12, CSS, text=Sign up, label=Email or xy=120,300, as in all tools"`
	Button    string   `json:"button" enum:"left,right,middle"`
	Count     int      `json:"count"`
	Modifiers []string `json:"modifiers"`
	onTab
}

type fillArguments struct {
	Selector string `json:"selector" need:""`
	Value    string `json:"value"`
	onTab
}

type typeArguments struct {
	Selector string `json:"selector" need:""`
	Text     string `json:"text"`
	Clear    bool   `json:"clear"`
	Submit   bool   `json:"submit"`
	onTab
}

type keyArguments struct {
	Key string `json:"key" need:""`
	onTab
}

type dragArguments struct {
	Selector string `json:"selector" need:""`
	To       string `json:"to" need:""`
	onTab
}

type scrollArguments struct {
	Selector string  `json:"selector"`
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	onTab
}

type dialogArguments struct {
	Accept bool    `json:"accept" need:""`
	Text   *string `json:"text"`
	onTab
}

type step struct {
	Action   string `json:"action" need:"" enum:"click,fill,type,press_key,hover,wait_for"`
	Selector string `json:"selector"`
	Value    string `json:"value" doc:"The value, text or key"`
}

type stepsArguments struct {
	Steps []step `json:"steps" need:""`
	onTab
}

func inputTools() []tool {
	return []tool{
		actionTool("browser_click", "Click. Like all actions, it waits and reports changes, failed requests and errors.",
			func(ctx context.Context, p *page.Page, out *page.Outcome, in clickArguments) error {
				return p.Click(ctx, out, in.Selector, page.Click{Button: in.Button, Count: in.Count, Modifiers: in.Modifiers})
			}),
		actionTool("browser_fill", "Set any control: text, editor, date (2031-04-09), checkbox (true), slider, or a radio, select or combobox by option label.",
			func(ctx context.Context, p *page.Page, out *page.Outcome, in fillArguments) error {
				return p.Fill(ctx, out, in.Selector, in.Value)
			}),
		actionTool("browser_type", "Type key by key; submit presses Enter.",
			func(ctx context.Context, p *page.Page, out *page.Outcome, in typeArguments) error {
				return p.Type(ctx, out, in.Selector, page.Typing{Text: in.Text, Clear: in.Clear, Submit: in.Submit})
			}),
		actionTool("browser_press_key", "Press a key, like Enter or Control+a.",
			func(ctx context.Context, p *page.Page, out *page.Outcome, in keyArguments) error {
				return p.PressKey(ctx, out, in.Key)
			}),
		actionTool("browser_hover", "Move the pointer onto an element.",
			func(ctx context.Context, p *page.Page, out *page.Outcome, in target) error {
				return p.Hover(ctx, out, in.Selector)
			}),
		actionTool("browser_drag", "Drag an element onto the selector `to`.",
			func(ctx context.Context, p *page.Page, out *page.Outcome, in dragArguments) error {
				return p.Drag(ctx, out, in.Selector, in.To)
			}),
		actionTool("browser_scroll", "Scroll the page or an element by x,y px; a selector alone is scrolled into view.",
			func(ctx context.Context, p *page.Page, out *page.Outcome, in scrollArguments) error {
				if in.X == 0 && in.Y == 0 {
					return p.Scroll(ctx, out, in.Selector, nil)
				}
				return p.Scroll(ctx, out, in.Selector, &page.Point{X: in.X, Y: in.Y})
			}),
		tabTool("browser_dialog", "Answer an open confirm or prompt.",
			func(ctx context.Context, c *call, in dialogArguments) (string, error) {
				return c.visit.AnswerDialog(ctx, in.Accept, in.Text)
			}),
		tabTool("browser_steps", "Run a whole form or flow in one call. Stops at the first failure.", runSteps),
	}
}

func runSteps(ctx context.Context, c *call, in stepsArguments) (string, error) {
	if len(in.Steps) == 0 || len(in.Steps) > maxSteps {
		return "", fmt.Errorf("steps must have 1 to %d items, not %d.", maxSteps, len(in.Steps))
	}
	actions := make([]browser.Action, len(in.Steps))
	for i, s := range in.Steps {
		lacking := "selector"
		if s.Action == "press_key" {
			lacking = "value, the key"
		}
		if s.Action == "press_key" && s.Value == "" || s.Selector == "" && s.Action != "press_key" && (s.Action != "wait_for" || s.Value == "") {
			return "", fmt.Errorf("Step %d (%s) needs a %s. Nothing was done.", i+1, s.Action, lacking)
		}
		actions[i] = func(ctx context.Context, out *page.Outcome) error { return s.run(ctx, c.visit.Tab.Page(), out) }
	}
	return c.visit.Steps(ctx, actions)
}

func (s step) run(ctx context.Context, p *page.Page, out *page.Outcome) (err error) {
	switch s.Action {
	case "click":
		return p.Click(ctx, out, s.Selector, page.Click{})
	case "fill":
		return p.Fill(ctx, out, s.Selector, s.Value)
	case "type":
		return p.Type(ctx, out, s.Selector, page.Typing{Text: s.Value})
	case "hover":
		return p.Hover(ctx, out, s.Selector)
	case "press_key":
		if s.Selector != "" {
			err = p.Type(ctx, new(page.Outcome), s.Selector, page.Typing{}) // Gives it the keyboard.
		}
		if err != nil {
			return err
		}
		return p.PressKey(ctx, out, s.Value)
	}
	found, err := p.WaitFor(ctx, page.Wait{Selector: s.Selector, Text: s.Value, Timeout: defaultWait})
	if err == nil {
		out.Said, out.Quiet = found, true
	}
	return err
}
