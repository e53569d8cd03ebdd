package main

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
)

func describeCalls(words ...string) ([]string, error) {
	calls, err := parseCalls(words, strings.NewReader("\ufeff{\"url\":\"piped\"}"))
	var described []string
	for _, call := range calls {
		described = append(described, call.Tool+" "+string(call.Arguments))
	}
	return described, err
}

func TestCallsAsPeopleTypeThem(t *testing.T) {
	g := NewWithT(t)
	g.Expect(describeCalls("browser_navigate", `{"url":"a"}`, "List-Tabs", "navigate", "-", "click", "selector=text=Sign up", "count=2")).To(HaveExactElements(
		`browser_navigate {"url":"a"}`, `browser_list_tabs {}`, `browser_navigate {"url":"piped"}`, `browser_click {"count":"2","selector":"text=Sign up"}`))
	g.Expect(describeCalls("evaluate", "expression=[1,2]", "navigate", "ports=[1,2]", "ports=3")).To(HaveExactElements(
		`browser_evaluate {"expression":"[1,2]"}`, `browser_navigate {"ports":[1,2,"3"]}`))
}

func TestSlipsAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"":                         "name a tool first",
		"url=a":                    "name a tool first",
		"navigate url=a clik":      "Did you mean browser_click?",
		"navigate http://a.test":   `"http://a.test" is not KEY=VALUE`,
		"navigate {url:a}":         "not a JSON object",
		"navigate url=a url=b":     "url is given twice",
		"fill value=Ada Lovelace!": `"Lovelace!" is not KEY=VALUE`,
	} {
		_, err := describeCalls(strings.Fields(line)...)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func checkValueSurvives(t *testing.T, value string) {
	if !utf8.ValidString(value) {
		return
	}
	g := NewWithT(t)
	calls, err := parseCalls([]string{"fill", "value=" + value}, nil)
	g.Expect(calls, err).To(HaveLen(1))
	var got struct{ Value string }
	g.Expect(json.Unmarshal(calls[0].Arguments, &got)).To(Succeed())
	g.Expect(got.Value).To(Equal(value))
}

func TestAnyTextIsAValue(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("a=-{}[]\"'\\ \n\t,é😀")
	for range 200 {
		value := make([]rune, random.IntN(8))
		for i := range value {
			value[i] = alphabet[random.IntN(len(alphabet))]
		}
		checkValueSurvives(t, string(value))
	}
}

func FuzzAnyTextIsAValue(f *testing.F) {
	f.Add(`["a"]`)
	f.Fuzz(checkValueSurvives)
}
