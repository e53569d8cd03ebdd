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
	pattern *regexp.Regexp // Nil until it is next needed.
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
	k.secrets, k.pattern = append(k.secrets[max(len(k.secrets)-maxKnown+1, 0):], secret{field, value}), nil
}

func isDistinct(value string) bool {
	length := utf8.RuneCountInString(value)
	isPlain := strings.TrimFunc(value, unicode.IsLetter) == "" || strings.TrimFunc(value, unicode.IsDigit) == ""
	return length >= shortestKnown && (!isPlain || length > longestWord) && utf8.ValidString(value) && strings.Trim(value, " *") != ""
}

// Text masks the known passwords, as they stand or as a URL, JSON or HTML spells them.
func (k *Known) Text(s string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.secrets) == 0 {
		return s
	}
	if k.pattern == nil {
		var each []string
		for _, known := range k.secrets {
			each = append(each, spellings(known.value))
		}
		k.pattern = regexp.MustCompile(strings.Join(each, "|"))
		k.pattern.Longest()
	}
	return k.pattern.ReplaceAllLiteralString(s, Masked)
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
