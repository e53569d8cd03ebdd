// Package mask keeps passwords and credentials out of transcripts. It goes by
// the name that a value is sent under, and works on text that has been cut short.
package mask

import (
	"regexp"
	"strings"
)

// Masked stands where a secret was.
const Masked = "***"

const (
	letters    = `[\w.%\[\]-]`
	secretName = `(?:` + letters + `*(?:password|passwd|passphrase|passcode|secret|authorization)` + letters + `*` +
		`|(?:` + letters + `*(?:[_.\[-]|%5B))?(?:pass|pwd|pw|cookie)(?:\]|%5D|\d)?|(?:new|old|current|confirm|user)(?:pass|pwd))`
)

var (
	hint  = []string{"pass", "pw", "secret", "authorization", "cookie"}
	rules = []struct {
		secret  *regexp.Regexp
		replace string
	}{
		// A multipart form's field.
		{regexp.MustCompile(`(?i)(; name="` + secretName + `"\r?\n(?:[^\r\n]+\r?\n)*\r?\n)[^\r\n]+`), "${1}" + Masked},
		// JSON, an object as the console prints it, and an attribute.
		{regexp.MustCompile(`(?i)((?:^|[^\w])` + secretName + `"?\s*(?::|=>?)\s*")(?:[^"\\]|\\.?)+`), "${1}" + Masked},
		{regexp.MustCompile(`(?i)((?:^|[^\w])` + secretName + `'?\s*(?::|=>?)\s*')(?:[^'\\]|\\.?)+`), "${1}" + Masked},
		{regexp.MustCompile(`(?i)((?:"|[{,] ?)` + secretName + `"?\s*:\s*)-?\d[\d.]*`), "${1}" + Masked},
		// JSON inside a JSON string.
		{regexp.MustCompile(`(?i)((?:\\"|[^\w])` + secretName + `(?:\\")?\s*:\s*\\")(?:[^"\\]|\\\\\\.|\\[^"])+`), "${1}" + Masked},
		// A query or a form.
		{regexp.MustCompile(`(?i)((?:^|[?&;#\s"])` + secretName + `=)[^&\s#"'>][^&\s#"]*`), "${1}" + Masked},
		// XML.
		{regexp.MustCompile(`(?i)(<(?:\w+:)?` + secretName + `(?:\s[^>]*)?>)[^<]+`), "${1}" + Masked},
	}
	userInfo    = regexp.MustCompile(`(://[^/\s:@"]*:)[^/\s"]+@`)
	cookieValue = regexp.MustCompile(`(^|; *)([^=;]*=)?[^;]*`)
	authScheme  = regexp.MustCompile(`(?i)^(?:basic|bearer|digest|negotiate|token) `)
)

// Text masks the passwords in a URL, a body or a message.
func Text(s string) string {
	s = userInfo.ReplaceAllString(s, "${1}"+Masked+"@")
	if !mayHoldSecret(s) {
		return s
	}
	for _, rule := range rules {
		s = rule.secret.ReplaceAllString(s, rule.replace)
	}
	return s
}

// mayHoldSecret spares most text the cost of the rules.
func mayHoldSecret(s string) bool {
	lower := strings.ToLower(s)
	for _, word := range hint {
		if strings.Contains(lower, word) {
			return true
		}
	}
	return false
}

// Header masks one header's value. The names and attributes of cookies and the
// scheme of a credential stay, since they explain most failed sign-ins.
func Header(name, value string) string {
	name = strings.ToLower(name)
	switch {
	case name == "cookie":
		return cookieValue.ReplaceAllString(value, "${1}${2}"+Masked)
	case name == "set-cookie":
		pair, _, _ := strings.Cut(value, ";")
		return Header("cookie", pair) + value[len(pair):]
	case strings.HasSuffix(name, "authorization"):
		return authScheme.FindString(value) + Masked
	case strings.Contains(name, "password"), strings.Contains(name, "secret"),
		strings.HasSuffix(name, "-token"), strings.HasSuffix(name, "api-key"):
		return Masked
	}
	return Text(value)
}
