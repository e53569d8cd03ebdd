package mask

import (
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestKnownLeavesWhatCouldBeOtherText(t *testing.T) {
	var known Known
	const page = "The admin password of order 12345678 is x1"
	for _, value := range []string{"admin", "password", "12345678", "x1", "******"} {
		known.Note("field", value, true)
	}
	if got := known.Text(page); got != page {
		t.Errorf("got %q", got)
	}
}

func TestKnownFollowsTheTyping(t *testing.T) {
	var known Known
	known.Note("first", "entered-1", true)
	for _, value := range []string{"hunter2", "hunter22", "hunter222", "hunter22"} {
		known.Note("first", value, false)
	}
	known.Note("first", "entered-12", false)
	if got, want := known.Text("hunter hunter2… hunter22 hunter2s entered-1 entered-12"), "hunter ***… *** hunter2s *** ***"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKnownTakesTheLongestPasswords(t *testing.T) {
	var known Known
	for i := range 2 * maxKnown {
		known.Note("field", strings.Repeat(string(rune('!'+i))+"1-", 66), true)
	}
	if got := known.Text(strings.Repeat("`1-", 66)); got != Masked {
		t.Errorf("got %q", got)
	}
}

func checkSpellings(t *testing.T, tail string) {
	t.Helper()
	value := strings.ToValidUTF8("Zq7-kw"+tail, "?")
	var known Known
	known.Note("field", value, true)
	quoted, _ := json.Marshal(value)
	for _, spelt := range []string{value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), string(quoted[1 : len(quoted)-1])} {
		if got := known.Text("(" + spelt + ")"); got != "("+Masked+")" {
			t.Errorf("%q, spelt %q, became %q", value, spelt, got)
		}
	}
}

func TestKnownMasksEverySpelling(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune(`ab9 "\&<'%+.*[(é€😀`)
	for range 500 {
		tail := make([]rune, random.IntN(8))
		for i := range tail {
			tail[i] = alphabet[random.IntN(len(alphabet))]
		}
		checkSpellings(t, string(tail))
	}
}
