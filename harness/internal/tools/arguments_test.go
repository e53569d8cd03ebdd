package tools

import (
	"encoding/json"
	"reflect"
	"testing"

	. "github.com/onsi/gomega"
)

type sample struct {
	Name  string   `json:"name" need:""`
	Mode  string   `json:"mode" enum:"fast,slow"`
	Count int      `json:"count"`
	Loud  bool     `json:"loud"`
	Ports []int    `json:"ports"`
	Paths []string `json:"paths"`
	Steps []step   `json:"steps"`
}

func decodeSample(raw string) (in sample, err error) {
	err = decode("sample", argumentsOf(reflect.TypeFor[sample]()), json.RawMessage(raw), &in)
	return in, err
}

func TestDecodeTakesValuesAsModelsAndShellsGiveThem(t *testing.T) {
	for given, wanted := range map[string]sample{
		`"count": " 5 ", "loud": "TRUE", "mode": "Slow"`: {Count: 5, Loud: true, Mode: "slow"},
		`"count": 2.0, "mode": null`:                     {Count: 2},
		`"count": 100000000000000`:                       {Count: 1e14},
		`"ports": 80`:                                    {Ports: []int{80}},
		`"ports": "80, 443"`:                             {Ports: []int{80, 443}},
		`"ports": "[80, \"443\"]"`:                       {Ports: []int{80, 443}},
		`"paths": "a, b [1].txt"`:                        {Paths: []string{"a, b [1].txt"}},
		`"steps": [{"action": "fill", "value": 1.50}]`:   {Steps: []step{{Action: "fill", Value: "1.50"}}},
	} {
		wanted.Name = " x "
		NewWithT(t).Expect(decodeSample(`{"name": " x ", `+given+`}`)).To(Equal(wanted), given)
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	for given, message := range map[string]string{
		``:                                   "sample needs the argument name.",
		`[1]`:                                "sample must be an object, not [1].",
		`{"name": {}}`:                       "name must be a string, not {}.",
		`{"Name": "x"}`:                      `sample has no argument "Name". It takes name, mode, count, loud, ports, paths, steps.`,
		`{"name": "x", "count": 1.5}`:        "count must be a whole number, not 1.5.",
		`{"name": "x", "count": "NaN"}`:      `count must be a whole number, not "NaN".`,
		`{"name": "x", "loud": "yes"}`:       `loud must be true or false, not "yes".`,
		`{"name": "x", "mode": "idle"}`:      `mode must be one of fast, slow, not "idle".`,
		`{"name": "x", "ports": [80, null]}`: "ports[1] must be a whole number, not null.",
		`{"name": "x", "steps": [{}]}`:       "steps[0] needs the argument action.",
	} {
		_, err := decodeSample(given)
		NewWithT(t).Expect(err).To(MatchError(message))
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"name":1}`, `{"name":"","ports":"1,2","steps":"[{\"action\":\"click\"}]"}`, `"{}"`, `null`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		g := NewWithT(t)
		in, err := decodeSample(raw)
		if err != nil {
			g.Expect(err.Error()).To(MatchRegexp(`^[^\n]+ (must be|needs the|has no) [^\n]+\.$`))
			return
		}
		if in.Mode == "" {
			in.Mode = "fast"
		}
		encoded, err := json.Marshal(in)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(decodeSample(string(encoded))).To(Equal(in))
	})
}
