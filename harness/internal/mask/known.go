package mask

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	maxKnown = 32
	// A shorter password, or one that is only a word or a number, could be any other text too.
	shortestKnown = 6
	longestWord   = 15
)

// Known masks the passwords that were typed, under whatever name a page repeats them. Its zero value knows none.
type Known struct {
	mu      sync.Mutex
	secrets []secret
	// Both are nil until they are next needed.
	whole, start *regexp.Regexp
}

type secret struct {
	field string // Empty once the value has been entered for good.
	value string
}

// Note records what a password field holds. That replaces its last value, unless that one was entered.
func (k *Known) Note(field, value string, entered bool) {
	if !isDistinct(value) {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.secrets = slices.DeleteFunc(k.secrets, func(s secret) bool {
		entered = entered || s.field == "" && s.value == value
		return s.value == value || s.field == field && (strings.HasPrefix(value, s.value) || strings.HasPrefix(s.value, value))
	})
	if entered {
		field = ""
	}
	k.secrets, k.whole = append(k.secrets[max(len(k.secrets)-maxKnown+1, 0):], secret{field, value}), nil
}

func isDistinct(value string) bool {
	length := utf8.RuneCountInString(value)
	isPlain := strings.TrimFunc(value, unicode.IsLetter) == "" || strings.TrimFunc(value, unicode.IsDigit) == ""
	return length >= shortestKnown && (!isPlain || length > longestWord) && utf8.ValidString(value) && strings.Trim(value, " *") != ""
}

// Text masks the known passwords, as they stand or as a URL, JSON or HTML spells them.
// So is the start of one that ends a word, as when a page logs each key or a reply is cut.
func (k *Known) Text(s string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.secrets) == 0 {
		return s
	}
	if k.whole == nil {
		k.whole, k.start = k.anyOf(spellings), k.anyOf(starts)
	}
	s = k.whole.ReplaceAllLiteralString(s, Masked)
	var masked strings.Builder
	done := 0
	for _, at := range k.start.FindAllStringIndex(s, -1) {
		if next, _ := utf8.DecodeRuneInString(s[at[1]:]); !unicode.IsLetter(next) && !unicode.IsDigit(next) {
			masked.WriteString(s[done:at[0]] + Masked)
			done = at[1]
		}
	}
	return masked.String() + s[done:]
}

func (k *Known) anyOf(pattern func(value string) string) *regexp.Regexp {
	var each []string
	for _, known := range k.secrets {
		each = append(each, pattern(known.value))
	}
	compiled := regexp.MustCompile(strings.Join(each, "|"))
	compiled.Longest()
	return compiled
}

// starts matches each start of the value that is distinct by itself.
func starts(value string) string {
	runes, shortest := []rune(value), shortestKnown
	for !isDistinct(string(runes[:shortest])) {
		shortest++
	}
	pattern := spellings(string(runes[:shortest]))
	for _, r := range runes[shortest:] {
		pattern += "(?:" + spellings(string(r))
	}
	return pattern + strings.Repeat(")?", len(runes)-shortest)
}

func spellings(value string) string {
	var pattern strings.Builder
	for _, r := range value {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			pattern.WriteRune(r)
			continue
		}
		plain := regexp.QuoteMeta(string(r))
		if r == ' ' {
			plain = `[ +]`
		}
		fmt.Fprintf(&pattern, `(?:\\*%s|(?:%%[[:xdigit:]]{2}){%d}|(?:\\+u[[:xdigit:]]{4}){1,2}|&#?\w{2,8};)`, plain, utf8.RuneLen(r))
	}
	return pattern.String()
}
