// Package text words replies, and keeps what came from a page recognisable as data.
package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxReply is the most text, in bytes, that a tool's reply holds.
const MaxReply = 24000

// MaxBody is what a tool's own result may take, leaving room for late effects.
const MaxBody = MaxReply - 2500

// Prefix returns at most limit bytes of s, well-formed and cut between characters.
func Prefix(s string, limit int) string {
	if len(s) > limit {
		for limit > 0 && !utf8.RuneStart(s[limit]) {
			limit--
		}
		s = s[:limit]
	}
	return strings.ToValidUTF8(s, "?")
}

// Clip returns s on one line, with an ellipsis where more than limit bytes were cut.
func Clip(s string, limit int) string {
	line := strings.Join(strings.FieldsFunc(Prefix(s, limit), isGap), " ")
	if len(s) > limit {
		return line + "…"
	}
	return line
}

func isGap(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// Quote returns at most limit bytes of s in quotes that nothing in s can close.
func Quote(s string, limit int) string {
	kept := Prefix(s, limit)
	if len(s) > limit {
		kept += "…"
	}
	// The joiner holds emoji and several scripts together, so it stays readable.
	parts := strings.Split(kept, "\u200d")
	for i, part := range parts {
		quoted := strconv.QuoteToGraphic(part)
		parts[i] = quoted[1 : len(quoted)-1]
	}
	return `"` + strings.Join(parts, "\u200d") + `"`
}

// Count returns "1 tab" or "3 tabs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
