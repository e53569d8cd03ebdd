package text

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestWording(t *testing.T) {
	for got, want := range map[string]string{
		Prefix("aé", 2):           "a",
		Clip("a\n\tb\x00c", 20):   "a b c",
		Clip("東京都", 7):            "東京…",
		Quote("say \"hi\"\n", 20): `"say \"hi\"\n"`,
		Quote("👩‍🚀", 20):          `"👩‍🚀"`,
		Count(2, "tab"):           "2 tabs",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzQuote(f *testing.F) {
	f.Add("a\"\u200d\\\u2028\xff", 9)
	f.Fuzz(func(t *testing.T, s string, limit int) {
		quoted := Quote(s, max(limit, 0))
		if _, err := strconv.Unquote(quoted); err != nil || !utf8.ValidString(quoted) || strings.ContainsAny(quoted, "\r\n\u2028") {
			t.Fatalf("%q is not one quoted line", quoted)
		}
	})
}
