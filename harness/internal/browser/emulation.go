package browser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/chromedp/chromedp/device"

	"porthole/harness/internal/text"
)

const minEmulatedSide, maxEmulatedSide = 100, 4000

// EmulationChange names what to emulate. What it leaves out stays as it is, unless Reset is set.
type EmulationChange struct {
	Device, ColorScheme, Network string
	Width, Height                int
	Reset                        bool
}

// emulated is what a tab pretends to be. The zero value is the browser as it is.
type emulated struct {
	device      device.Info
	viewport    Viewport
	colorScheme string
	network     connection
}

type connection struct {
	name                        string
	latencyMS, downBits, upBits float64
}

const offline = "offline"

// connections has DevTools' presets.
func connections() []connection {
	return []connection{
		{name: offline},
		{"3g", 2000, 400e3, 400e3},
		{"slow-4g", 562.5, 1.44e6, 675e3},
		{"fast-4g", 165, 8.1e6, 1.35e6},
	}
}

// with returns e after a change. A side that is not given is that of the view now.
func (e emulated) with(change EmulationChange, now Viewport) (emulated, error) {
	var err error
	if change.Reset {
		e = emulated{}
	}
	if change.Device != "" {
		if e.device, err = deviceNamed(change.Device); err != nil {
			return e, err
		}
		e.viewport = Viewport{Width: int(e.device.Width), Height: int(e.device.Height), Scale: e.device.Scale, Mobile: e.device.Mobile}
	}
	if change.Width != 0 || change.Height != 0 {
		e.viewport = cmp.Or(e.viewport, now)
		e.viewport.Width, e.viewport.Height = cmp.Or(change.Width, e.viewport.Width), cmp.Or(change.Height, e.viewport.Height)
		if min(e.viewport.Width, e.viewport.Height) < minEmulatedSide || max(e.viewport.Width, e.viewport.Height) > maxEmulatedSide {
			return e, fmt.Errorf("width and height must be from %d to %d CSS pixels.", minEmulatedSide, maxEmulatedSide)
		}
	}
	e.colorScheme = cmp.Or(change.ColorScheme, e.colorScheme)
	if change.Network != "" {
		e.network, err = connectionNamed(change.Network)
	}
	return e, err
}

func (e emulated) String() string {
	parts := []string{e.device.Name}
	if e.viewport.Width != 0 {
		parts = append(parts, fmt.Sprintf("%d×%d", e.viewport.Width, e.viewport.Height))
	}
	parts = append(parts, e.colorScheme, e.network.name)
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return "Nothing is emulated."
	}
	return "Emulating " + strings.Join(parts, ", ") + "."
}

// bareName ignores case, spaces and hyphens.
func bareName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func deviceNamed(name string) (device.Info, error) {
	wanted := bareName(name)
	var near []string
	for d := device.Reset + 1; d <= device.MotoG4landscape; d++ {
		info := d.Device()
		if bareName(info.Name) == wanted {
			return info, nil
		}
		if len(wanted) >= 4 && strings.HasPrefix(bareName(info.Name), wanted[:4]) && !info.Landscape {
			near = append(near, info.Name)
		}
	}
	if near == nil {
		near = []string{"iPhone 15", "iPhone SE", "Pixel 5", "Galaxy S8", "iPad Mini", "iPad Pro 11"}
	}
	return device.Info{}, fmt.Errorf(`There is no device %s. Give a width and a height, or one such as %s. Add "landscape" to turn it.`,
		text.Quote(name, 60), strings.Join(near, ", "))
}

func connectionNamed(name string) (connection, error) {
	wanted := bareName(name)
	if wanted == "online" {
		return connection{}, nil
	}
	// DevTools' earlier names for the same presets.
	wanted = cmp.Or(map[string]string{"slow3g": "3g", "fast3g": "slow4g"}[wanted], wanted)
	names := []string{"online"}
	for _, c := range connections() {
		if bareName(c.name) == wanted {
			return c, nil
		}
		names = append(names, c.name)
	}
	return connection{}, fmt.Errorf("network must be one of %s, not %s.", strings.Join(names, ", "), text.Quote(name, 60))
}
