package browser

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"

	"github.com/chromedp/cdproto/fetch"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/logs"
)

// Chromium's own HTTP authentication is off. When a fetch or an image is challenged, it opens a
// prompt that nobody can see, that no event announces, and that swallows all input to the tab.
// So a 401 reaches the page as it is, and Basic credentials are added here.

// Challenge returns the WWW-Authenticate header with which the page's server asks for Basic credentials, or "".
func (t *Tab) Challenge() string {
	if challenge := t.currentResponse().challenge; strings.Contains(strings.ToLower(challenge), "basic") {
		return challenge
	}
	return ""
}

// SignIn answers the challenge and loads the page again.
func (t *Tab) SignIn(ctx context.Context, user, password string) error {
	if err := t.browser.offerCredentials(ctx, Address{URL: t.page.Location().URL, user: url.UserPassword(user, password)}); err != nil {
		return err
	}
	return t.Reload(ctx)
}

// originOf spells an origin as Chromium does.
func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	usualPort := fmt.Sprintf(":%d", logs.PortOf(&url.URL{Scheme: parsed.Scheme}))
	return parsed.Scheme + "://" + strings.TrimSuffix(parsed.Host, usualPort)
}

// offerCredentials sends an address's credentials with every later request to its origin.
// Only those origins are intercepted, since that slows each request.
func (b *Browser) offerCredentials(ctx context.Context, to Address) error {
	if to.user == nil {
		return nil
	}
	password, _ := to.user.Password()
	var patterns []*fetch.RequestPattern
	b.update(func() {
		b.credentials[originOf(to.URL)] = "Basic " + base64.StdEncoding.EncodeToString([]byte(to.user.Username()+":"+password))
		for origin := range b.credentials {
			patterns = append(patterns, &fetch.RequestPattern{URLPattern: origin + "/*"})
		}
	})
	return cdp.Do(ctx, b.Session(), fetch.Enable, fetch.EnableParams{Patterns: patterns})
}

func (b *Browser) addCredentials(e fetch.EventRequestPaused) {
	origin := originOf(e.Request.URL)
	b.mu.Lock()
	authorization := b.credentials[origin]
	b.mu.Unlock()
	headers := []*fetch.HeaderEntry{{Name: "Authorization", Value: authorization}}
	for name, value := range e.Request.Headers {
		// A script of another origin must not read what the credentials open.
		if strings.EqualFold(name, "Authorization") || strings.EqualFold(name, "Origin") && value != origin {
			authorization = ""
		}
		headers = append(headers, &fetch.HeaderEntry{Name: name, Value: fmt.Sprint(value)})
	}
	if authorization == "" {
		headers = nil
	}
	cdp.Send(b.Session(), fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID, Headers: headers})
}
