package view

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestTheAddressFieldTellsAddressesFromSearches(t *testing.T) {
	for _, address := range []string{
		"example.com", "Example.COM/a?b#c", "localhost", "LOCALHOST:3000/x", "devbox:8080", "[::1]:80", "192.168.127.2:5173",
		"https://example.com/two words", "about:blank", "data:text/html,<p>a b", "file:///etc/passwd", "bücher.example",
	} {
		if got := addressOrSearch(" " + address + "\r\n"); got != address {
			t.Errorf("%q became %q", address, got)
		}
	}
	for _, words := range []string{"weather", "std::vector", "TypeError: x is undefined", "what is example.com", "ada@example.com", "a/b", "...", "?"} {
		if got := addressOrSearch(words); !strings.HasPrefix(got, searchURL) {
			t.Errorf("%q became %q", words, got)
		}
	}
}

func checkNothingIsLost(t *testing.T, typed string) {
	got, want := addressOrSearch(typed), strings.TrimSpace(typed)
	if got == want {
		return
	}
	if search, err := url.Parse(got); err != nil || search.Query().Get("q") != want {
		t.Errorf("%q became %q", typed, got)
	}
}

func TestWhatIsTypedIsOpenedOrSearchedForWhole(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", ".", ":", "/", " ", "80", "&", "#", "%", "é", "\x00", "http"}
	for range 2000 {
		var typed strings.Builder
		for range random.IntN(8) {
			typed.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkNothingIsLost(t, typed.String())
	}
}

func FuzzAddressOrSearch(f *testing.F) {
	f.Add("a b&c")
	f.Fuzz(checkNothingIsLost)
}
