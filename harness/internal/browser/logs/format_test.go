package logs

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/runtime"
)

func stringArguments(values ...string) (arguments []*runtime.RemoteObject) {
	for _, value := range values {
		encoded, _ := json.Marshal(value)
		arguments = append(arguments, &runtime.RemoteObject{Type: "string", Value: encoded})
	}
	return arguments
}

func TestFormatSpecifiers(t *testing.T) {
	for want, arguments := range map[string][]string{
		"a is b c":     {"%s is %o", "a", "b", "c"},
		"styled":       {"%cstyled", "color: red"},
		"100% of a %s": {"100%% of %s %s", "a"},
		"5%x 5% a":     {"5%x 5%", "a"},
		"100%%":        {"100%%"},
		"%s b":         {"%s", "%s", "b"},
	} {
		if got := formatArguments(stringArguments(arguments...)); got != want {
			t.Errorf("%q: got %q, want %q", arguments, got, want)
		}
	}
}

func TestFramesInText(t *testing.T) {
	got := framesInText(`Error: see http://a.test/x.js:9:9
    at JSON.parse (<anonymous>)
    at async Cart.buy [as onClick] (webpack-internal:///(app-pages-browser)/./src/Cart.jsx:12:5)
    at http://localhost:3000/main.js?t=1:3:1`)
	want := []frame{
		{url: "webpack-internal:///(app-pages-browser)/./src/Cart.jsx", line: 11, column: 4},
		{url: "http://localhost:3000/main.js?t=1", line: 2},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func FuzzFormatArguments(f *testing.F) {
	f.Add("%s%c%%%", "a")
	f.Fuzz(func(t *testing.T, format, argument string) {
		got := formatArguments(stringArguments(format, argument, "", "end"))
		if strings.Count(format, "%") < 3 && !strings.HasSuffix(got, " end") {
			t.Fatalf("an argument is lost from %q", got)
		}
	})
}
