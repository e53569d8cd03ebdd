package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/picture"
	"porthole/harness/internal/text"
)

type screenshotArguments struct {
	FullPage bool   `json:"fullPage"`
	Selector string `json:"selector"`
	Offset   int    `json:"offset"`
	Path     string `json:"path" doc:"Also save here (.png, .jpg)"`
	onTab
}

type emulateArguments struct {
	Device      string `json:"device" doc:"e.g. iPhone 15"`
	Width       int    `json:"width"`
	Height      int    `json:"height"`
	ColorScheme string `json:"colorScheme" enum:"light,dark"`
	Network     string `json:"network" doc:"online, offline, 3g, slow-4g, fast-4g"`
	Reset       bool   `json:"reset"`
	onTab
}

type inspectArguments struct {
	Selector string `json:"selector" need:""`
	onTab
}

func lookTools() []tool {
	// A screenshot is not marked as reading, since it may write a file.
	shoot := readTool("browser_screenshot", "A picture of the view, the whole page or an element.", screenshot)
	shoot.readOnly = false
	return []tool{
		shoot,
		readTool("browser_inspect", "Why an element looks so: box, overflow, contrast, winning CSS with file and line.",
			func(ctx context.Context, c *call, in inspectArguments) (string, error) {
				return c.visit.Tab.Inspect(ctx, in.Selector)
			}),
		tabTool("browser_emulate", "Emulate a device, size, colour scheme or network in this tab.",
			func(ctx context.Context, c *call, in emulateArguments) (string, error) {
				return c.visit.Emulate(ctx, browser.EmulationChange{
					Device: in.Device, Width: in.Width, Height: in.Height, ColorScheme: in.ColorScheme, Network: in.Network, Reset: in.Reset,
				})
			}),
	}
}

func screenshot(ctx context.Context, c *call, in screenshotArguments) (string, error) {
	format, err := picture.FormatOf(in.Path)
	if in.Path != "" && err != nil {
		return "", err
	}
	tab, selector, whole := c.visit.Tab, strings.TrimSpace(in.Selector), in.FullPage || in.Offset != 0
	var early picture.Early
	if view := tab.Info().Viewport; selector == "" && !whole && view.Scale == 1 && !view.Mobile {
		early = picture.Anticipate(tab.Session())
	}
	scene, err := tab.Page().Scene(ctx, selector, whole)
	if err != nil {
		return "", err
	}
	scene.Early = early
	slice, err := scene.Slice(ctx, in.Offset)
	if err != nil {
		return "", err
	}
	c.image = &mcp.ImageContent{MIMEType: "image/jpeg", Data: slice.JPEG}

	var notes []string
	if height := scene.Subject.Height; slice.To-slice.From < height {
		notes = append(notes, fmt.Sprintf("Shows %d to %d of %d px.", slice.From, slice.To, height))
		if slice.To < height {
			notes = append(notes, fmt.Sprintf("Call again with offset %d.", slice.To))
		}
	}
	if scene.Unshown != "" {
		notes = append(notes, scene.Unshown)
	}
	if slice.Scale < 1 {
		notes = append(notes, fmt.Sprintf("Scaled to %.0f%%.", slice.Scale*100))
	}
	if in.Path != "" {
		if err := saveWhole(ctx, c.workspace, in.Path, scene, format); err != nil {
			return "", err
		}
		notes = append(notes, fmt.Sprintf("Saved %s (%d×%d).", text.Quote(in.Path, 300), scene.Subject.Width, scene.Subject.Height))
	}
	return strings.Join(notes, " "), nil
}

// saveWhole streams the picture into the workspace, so that a tall one is never held whole.
func saveWhole(ctx context.Context, workspace Workspace, path string, scene picture.Scene, format picture.Format) error {
	content, encoded := io.Pipe()
	created := make(chan error, 1)
	go func() {
		created <- workspace.Create(ctx, path, true, content)
		_ = content.Close()
	}()
	defer encoded.CloseWithError(io.ErrUnexpectedEOF) // After a panic, no half of a file is kept.
	err := scene.Write(ctx, encoded, format)
	encoded.CloseWithError(err)
	if refused := <-created; err == nil || errors.Is(err, io.ErrClosedPipe) {
		return refused
	}
	return err
}
