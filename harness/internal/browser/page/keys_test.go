package page

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestParseChord(t *testing.T) {
	type pressed struct {
		Key, Code string
		Held      int64
	}
	for source, wanted := range map[string]pressed{
		"enter":           {"Enter", "Enter", 0},
		" Esc\n":          {"Escape", "Escape", 0},
		" ":               {" ", "Space", 0},
		"Space":           {" ", "Space", 0},
		"page down":       {"PageDown", "PageDown", 0},
		"F5":              {"F5", "F5", 0},
		"A":               {"A", "KeyA", shift},
		"Ctrl + A":        {"a", "KeyA", control},
		"Control+Shift+z": {"Z", "KeyZ", control | shift},
		"Shift+1":         {"!", "Digit1", shift},
		"Cmd+Left":        {"ArrowLeft", "ArrowLeft", meta},
		"Control++":       {"+", "Equal", control | shift},
		"é":               {"é", "", 0},
	} {
		g := NewWithT(t)
		c, err := parseChord(source)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(pressed{c.key.Key, c.key.Code, c.bits()}).To(Equal(wanted), source)
	}
}

func TestParseChordRefusesWhatIsNoKey(t *testing.T) {
	for _, source := range []string{"", "hello", "Control+", "a+b", "\x00", "\xff"} {
		_, err := parseChord(source)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("There is no")), "%q", source)
	}
}

func TestEveryPrintableCharacterTypesItself(t *testing.T) {
	for r := ' '; r < 0x3000; r++ {
		if key := keyFor(r); r != 0x7f && key.Text != string(r) {
			t.Errorf("%q types %q", r, key.Text)
		}
	}
}

func FuzzParseChord(f *testing.F) {
	for _, seed := range []string{"Control+a", "+", "Shift++", "Alt+ ", "猫", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		c, err := parseChord(source)
		if err != nil {
			NewWithT(t).Expect(err.Error()).NotTo(ContainSubstring("\n"))
			return
		}
		NewWithT(t).Expect(c.key.Key).NotTo(BeEmpty())
	})
}
