package sourcemap

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

// plain maps line 0 to a.ts:1, and line 1 to a.ts:2 up to column 4 and to the ignored b.js from there.
const plain = `{"version":3,"sources":["../src/a.ts","b.js"],"sourcesContent":["one\n  two",null],"ignoreList":[1],"mappings":"AAAA;AACA,ICDA"}`

const index = `{"version":3,"sections":[
	{"offset":{"line":0,"column":0},"map":{"version":3,"sources":[],"mappings":""}},
	{"offset":{"line":5,"column":10},"map":` + plain + `}]}`

func TestFind(t *testing.T) {
	first := Position{Source: "http://a.test/src/a.ts", Line: 1, Code: "one"}
	second := Position{Source: "http://a.test/src/a.ts", Line: 2, Code: "two"}
	ignored := Position{Source: "http://a.test/dist/b.js", Line: 1, Library: true}
	for _, c := range []struct {
		data         string
		line, column int
		want         Position
	}{
		{plain, 1, 3, second},
		{plain, 1, 9, ignored},
		{plain, 7, 0, Position{}},
		{index, 5, 9, Position{}},
		{index, 5, 10, first},
		{index, 6, 0, second},
		{index, 6, 4, ignored},
		{`{"sources":[],"mappings":"AKAA"}`, 0, 0, Position{}},
		{`{"sections":[{"map":{"sections":[{}]}}]}`, 0, 0, Position{}},
	} {
		parsed, err := Parse("http://a.test/dist/main.js.map", []byte(c.data))
		if err != nil {
			t.Fatal(err)
		}
		if got, found := parsed.Find(c.line, c.column); got != c.want || found != (c.want != Position{}) {
			t.Errorf("%.30s at %d:%d: got %+v, %t", c.data, c.line, c.column, got, found)
		}
	}
}

func TestAMapThatWouldBloatIsNotDecoded(t *testing.T) {
	if _, err := Parse("", []byte(`{"a":1e999,"sections":[`+strings.Repeat("{},", maxTokens)+`{}]}`)); err == nil {
		t.Error("a flood of sections was read")
	}
	parsed, err := Parse("", []byte(`{"sources":["a"],"mappings":"AAAA`+strings.Repeat(",", maxSegments+1)+`"}`))
	if _, found := parsed.Find(0, 0); err != nil || found {
		t.Errorf("a flood of segments: found %t, error %v", found, err)
	}
}

func TestLink(t *testing.T) {
	for code, want := range map[string]string{
		"x\n//# sourceMappingURL=a.map\r\n":                    "a.map",
		"a{}/*# sourceMappingURL=a.css.map */":                 "a.css.map",
		"{x\n//# sourceMappingURL=data:,a\n//# sourceURL=b\n}": "data:,a",
		`eval("x\n//# sourceMappingURL=data:,a\n");`:           "",
		"# sourceMappingURL=a":                                 "",
	} {
		if got := Link(code); got != want {
			t.Errorf("%q: got %q", code, got)
		}
	}
}

func TestFileName(t *testing.T) {
	for source, want := range map[string]string{
		"http://a.test/src/My%20Cart.tsx?t=1":                   "src/My Cart.tsx",
		"http://a.test/":                                        "(index)",
		"http://a.test/@fs/home/ada/lib.ts":                     "/home/ada/lib.ts",
		"http://a.testing/x.js":                                 "http://a.testing/x.js",
		"webpack://@acme/shop/./src/a.js?1f2e":                  "src/a.js",
		"webpack-internal:///(app-pages-browser)/./app/page.js": "app/page.js",
		"turbopack:///[project]/app/page.js":                    "app/page.js",
		"file:///home/ada/a.js":                                 "/home/ada/a.js",
		"a%0AClicked":                                           "a Clicked",
	} {
		if got := FileName(source, "http://a.test"); got != want {
			t.Errorf("%q: got %q", source, got)
		}
	}
}

func checkAnyMap(t *testing.T, data string, line, column int) {
	t.Helper()
	parsed, err := Parse("", []byte(data))
	if err != nil {
		return
	}
	if got, found := parsed.Find(line, column); found && (got.Line < 1 || !utf8.ValidString(got.Code) || strings.Contains(got.Code, "\n")) {
		t.Fatalf("%q at %d:%d: got %+v", data, line, column, got)
	}
}

func TestDamagedMapsGiveNothingOrAPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		data := []byte(index)
		data[random.IntN(len(data))] = "ADz9,;-"[random.IntN(7)]
		checkAnyMap(t, string(data), random.IntN(8), random.IntN(12))
	}
}

func FuzzFind(f *testing.F) {
	f.Add(index, 6, 0)
	f.Fuzz(checkAnyMap)
}
