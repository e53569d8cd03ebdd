package page

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/chromedp/kb"

	"porthole/harness/internal/text"
)

// The bits of DevTools' `modifiers`.
const (
	alt int64 = 1 << iota
	control
	meta
	shift
)

type modifier struct {
	bit int64
	key kb.Key
}

// chord is a key, and the modifiers that are held around it.
type chord struct {
	modifiers []modifier
	key       kb.Key
}

func modifierNamed(name string) (modifier, error) {
	held := func(bit int64, key string, code int64) (modifier, error) {
		return modifier{bit, kb.Key{Key: key, Code: key + "Left", Windows: code}}, nil
	}
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "alt", "option":
		return held(alt, "Alt", 18)
	case "control", "ctrl", "controlormeta":
		return held(control, "Control", 17)
	case "meta", "cmd", "command":
		return held(meta, "Meta", 91)
	case "shift":
		return held(shift, "Shift", 16)
	}
	return modifier{}, fmt.Errorf("There is no modifier %s. Use Alt, Control, Meta or Shift.", text.Quote(name, 40))
}

// keyFor returns the key of a US keyboard that types r, or else a key that types nothing but r.
func keyFor(r rune) kb.Key {
	if r == '\n' {
		r = '\r'
	}
	// The table keeps its named keys under letters beyond ASCII.
	if key := kb.Keys[r]; key != nil && r < utf8.RuneSelf {
		return *key
	}
	return kb.Key{Key: string(r), Text: string(r), Unmodified: string(r), Print: true}
}

func canonical(name string) string {
	switch name = strings.ToLower(strings.ReplaceAll(name, " ", "")); name {
	case "esc":
		return "escape"
	case "return":
		return "enter"
	case "del":
		return "delete"
	case "spacebar":
		return "space"
	case "up", "down", "left", "right":
		return "arrow" + name
	}
	return name
}

func keyNamed(name string) (kb.Key, bool) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && unicode.IsGraphic(r) && r != utf8.RuneError {
		return keyFor(r), true
	}
	if m, err := modifierNamed(name); err == nil {
		return m.key, true
	}
	name = canonical(name)
	var best rune
	for r, key := range kb.Keys {
		if name != "" && !key.Shift && (strings.EqualFold(key.Key, name) || strings.EqualFold(key.Code, name)) && (best == 0 || r < best) {
			best = r
		}
	}
	if best == 0 {
		return kb.Key{}, false
	}
	return *kb.Keys[best], true
}

func parseChord(source string) (c chord, err error) {
	rest := source
	if trimmed := strings.TrimSpace(source); trimmed != "" {
		rest = trimmed
	}
	for {
		name, after, _ := strings.Cut(rest, "+")
		if name == "" || strings.TrimSpace(after) == "" {
			break
		}
		m, err := modifierNamed(name)
		if err != nil {
			return c, err
		}
		c.modifiers, rest = append(c.modifiers, m), strings.TrimSpace(after)
	}
	held := c.bits()
	// People write shortcuts with capitals, and do not mean Shift by that.
	if len(rest) == 1 && held != 0 {
		if rest = strings.ToLower(rest); held&shift != 0 {
			rest = shifted(rest)
		}
	}
	var known bool
	if c.key, known = keyNamed(rest); !known {
		return c, fmt.Errorf("There is no key %s. Use one character, or a name such as Enter, Tab, Escape, ArrowDown or Control+a; browser_type types text.", text.Quote(rest, 40))
	}
	return c, nil
}

func shifted(unmodified string) string {
	for _, key := range kb.Keys {
		if key.Shift && key.Unmodified == unmodified {
			return key.Text
		}
	}
	return unmodified
}

// mustChord is for the keys that this package names itself.
func mustChord(source string) chord {
	c, err := parseChord(source)
	if err != nil {
		panic(err)
	}
	return c
}

func (c chord) bits() (bits int64) {
	for _, m := range c.modifiers {
		bits |= m.bit
	}
	if c.key.Shift {
		bits |= shift
	}
	return bits
}
