package browser

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func isLocal(host string) bool { return host == "localhost" || host == "::1" }

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]Address{
		" LocalHost:5173/a b ":      {URL: "http://localhost:5173/a b", Port: 5173},
		"example.com":               {URL: "https://example.com"},
		"example.com:8443?q=1":      {URL: "https://example.com:8443?q=1"},
		"HTTPS://localhost":         {URL: "https://localhost", Port: 443},
		"0.0.0.0:3000":              {URL: "http://localhost:3000", Port: 3000},
		"http://[::1]:8000/":        {URL: "http://[::1]:8000/", Port: 8000},
		"About:Blank":               {URL: "about:blank"},
		"data:text/html,<p>x":       {URL: "data:text/html,<p>x"},
		`http://a.test\@localhost/`: {URL: `http://a.test\@localhost/`},
	} {
		if got, err := parseAddress(typed, isLocal); got != want || err != nil {
			t.Errorf("%q gave %+v, %v", typed, got, err)
		}
	}
	for _, typed := range []string{"", "file:///etc/passwd", "JavaScript:alert(1)", "chrome://gpu", "view-source:http://a", "two words", "/path", "localhost:70000"} {
		if got, err := parseAddress(typed, isLocal); err == nil {
			t.Errorf("%q was accepted as %+v", typed, got)
		}
	}
}

var (
	allowedURL   = regexp.MustCompile(`^(https?://|data:|about:blank$)`)
	workspaceURL = regexp.MustCompile(`^https?://(localhost|\[::1\])(:[0-9]+)?([/\\?#]|$)`)
)

func checkAddress(t *testing.T, typed string) {
	t.Helper()
	got, err := parseAddress(typed, isLocal)
	if err == nil && (!allowedURL.MatchString(got.URL) || (got.Port != 0) != workspaceURL.MatchString(got.URL)) {
		t.Fatalf("%q gave %+v", typed, got)
	}
}

func TestOnlyTheWorkspacesAddressForwardsAPort(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"http:", "file:", "//", "localhost", "a.test", ":", "80", "@", "/", `\`, "#", "?", " ", "[::1]"}
	for range 20_000 {
		var typed strings.Builder
		for range random.IntN(8) {
			typed.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkAddress(t, typed.String())
	}
}

func FuzzParseAddress(f *testing.F) {
	f.Add("http://ada:pw@localhost:80/x")
	f.Fuzz(checkAddress)
}
