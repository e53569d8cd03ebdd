package browser

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

// Address is a place that the browser may go to.
type Address struct {
	URL string
	// Port is the workspace's port that the address names, or 0.
	Port int

	user *url.Userinfo
}

var (
	// A colon before a port does not end a scheme.
	schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*):(?:$|[^0-9]|[0-9]+[^0-9/?#])`)
	hostPattern   = regexp.MustCompile(`^(?:([^/\\?#]*)@)?(\[[0-9a-fA-F:.]+\]|[^\s\p{C}/\\?#:@%<>\[\]"]+)(?::([0-9]*))?([/\\?#].*)?$`)
)

// ParseAddress reads a URL as people type it. A bare host gets https, or http if it is the workspace.
func (b *Browser) ParseAddress(typed string) (Address, error) {
	return parseAddress(typed, policy{b}.IsWorkspace)
}

func parseAddress(typed string, isWorkspace func(host string) bool) (Address, error) {
	typed = strings.TrimSpace(strings.TrimPrefix(typed, "\ufeff"))
	if typed == "" {
		return Address{}, errors.New("The URL is empty. Give one such as http://localhost:3000 or example.com.")
	}
	scheme, rest := "", typed
	if parts := schemePattern.FindStringSubmatch(typed); parts != nil {
		scheme, rest = strings.ToLower(parts[1]), strings.TrimPrefix(typed[len(parts[1])+1:], "//")
	}
	switch {
	case scheme == "data":
		return Address{URL: "data:" + rest}, nil
	case strings.EqualFold(typed, blank):
		return Address{URL: blank}, nil
	case scheme != "" && scheme != "http" && scheme != "https":
		return Address{}, fmt.Errorf("%s: URLs are refused. The browser opens only http, https, data and about:blank; serve local files over http.", text.Clip(scheme, 30))
	}
	parts := hostPattern.FindStringSubmatch(rest)
	if parts == nil {
		return Address{}, fmt.Errorf("%s is not a URL. Give a whole one, such as http://localhost:3000/path.", text.Quote(mask.Text(typed), 200))
	}
	credentials, host, digits, path := parts[1], strings.ToLower(parts[2]), parts[3], parts[4]
	if host == "0.0.0.0" || host == "[::]" {
		host = "localhost" // Dev servers print the address that they listen on.
	}
	local := isWorkspace(strings.Trim(host, "[]"))
	if scheme == "" {
		if scheme = "https"; local {
			scheme = "http"
		}
	}
	port, err := strconv.Atoi(cmp.Or(digits, map[string]string{"http": "80", "https": "443"}[scheme]))
	if err != nil || port < 1 || port > 65535 {
		return Address{}, fmt.Errorf("The URL's port %s is not between 1 and 65535.", text.Clip(digits, 20))
	}
	if digits != "" {
		host += ":" + digits
	}
	address := Address{URL: scheme + "://" + host + path}
	if local {
		address.Port = port
	}
	if parsed, err := url.Parse("http://" + credentials + "@host"); credentials != "" && err == nil {
		address.user = parsed.User
	} else if credentials != "" {
		return Address{}, errors.New("The user name or password in the URL has a character that must be percent-encoded.")
	}
	return address, nil
}

// showURL keeps a URL from a page to one word of a line, without its passwords.
func showURL(address string) string {
	limit := 300
	if strings.HasPrefix(address, "data:") {
		limit = 40
	}
	return strings.ReplaceAll(text.Clip(mask.Text(text.Prefix(address, 2000)), limit), " ", "%20")
}
