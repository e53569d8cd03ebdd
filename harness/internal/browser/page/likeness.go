package page

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// essence is a value without the letter case, spaces and punctuation that masks change.
func essence(value string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPunct(r) || r == '\u200b' || r == '\ufeff' {
			return -1
		}
		return unicode.ToLower(r)
	}, value)
}

var (
	// amountPattern matches a number with a unit around it, a sign, and marks between its thousands.
	amountPattern = regexp.MustCompile(`^([^\d.]*)(\d{1,3}(?:[,.'’\s\p{Zs}]\d{3})+?|\d*)(?:[.,](\d*))?\D*$`)
	plainPattern  = regexp.MustCompile(`^(-?)(\d*)(?:\.(\d+))?$`)
	notDigits     = regexp.MustCompile(`\D`)
)

// showsAmount reports whether held is a plain number as some locale writes it.
func showsAmount(held string, plain []string) bool {
	shown := amountPattern.FindStringSubmatch(held)
	if shown == nil || strings.ContainsAny(shown[1], "-−(") != (plain[1] == "-") {
		return false
	}
	whole, fraction := notDigits.ReplaceAllString(shown[2], ""), shown[3]
	is := func(whole, fraction string) bool {
		return whole+fraction != "" && strings.TrimLeft(whole, "0") == strings.TrimLeft(plain[2], "0") &&
			strings.TrimRight(fraction, "0") == strings.TrimRight(plain[3], "0")
	}
	// In 1.500 the mark may be either a decimal point or one between thousands.
	last := len(whole) - 3
	return is(whole, fraction) || len(fraction) == 3 && is(whole+fraction, "") ||
		fraction == "" && len(shown[2]) > len(whole) && is(whole[:last], whole[last:])
}

// keeps reports whether held is wanted with formatting, such as a country code or a unit, around it.
func keeps(held, wanted string) bool {
	if wanted == "" && strings.Contains(held, "__") {
		return true // An empty mask may show a country code.
	}
	if essence(wanted) == "" {
		return strings.Contains(held, strings.TrimSpace(wanted)) && essence(held) == ""
	}
	if plain := plainPattern.FindStringSubmatch(strings.TrimSpace(wanted)); plain != nil {
		if showsAmount(held, plain) {
			return true
		}
		// Only bare digits may be a code, such as a telephone number, that a mask splits up.
		if plain[1] != "" || plain[3] != "" {
			return false
		}
	}
	before, after, found := strings.Cut(essence(held), essence(wanted))
	if strings.HasPrefix(before, "+") {
		before = ""
	}
	return found && !strings.ContainsFunc(before+after, unicode.IsDigit)
}

// sameLines compares two texts with their indentation. Editors differ in how they give blank lines.
func sameLines(a, b string) bool { return slices.Equal(filledLines(a), filledLines(b)) }

func filledLines(text string) (lines []string) {
	for line := range strings.Lines(strings.NewReplacer("\u00a0", " ", "\u200b", "", "\ufeff", "").Replace(text)) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
