package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"porthole/harness/internal/lan"
)

// A field has one parser, for the command line and the file alike.
type field interface {
	parse(text string) error
	// value returns the field as JSON and TOML hold it.
	value() any
}

type toggle struct{ to *bool }

func (f toggle) value() any { return *f.to }

func (f toggle) parse(text string) error {
	switch strings.ToLower(text) {
	case "true", "on", "yes", "1":
		*f.to = true
	case "false", "off", "no", "0":
		*f.to = false
	default:
		return fmt.Errorf("%.60q is neither true nor false", text)
	}
	return nil
}

type count struct{ to *int }

func (f count) value() any { return *f.to }

func (f count) parse(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return fmt.Errorf("%.60q is not a whole number, such as 4", text)
	}
	*f.to = n
	return nil
}

type line struct{ to *string }

func (f line) value() any { return *f.to }

func (f line) parse(text string) error {
	*f.to = text
	return nil
}

type duration struct{ to *time.Duration }

// value says 5m where Go says 5m0s.
func (f duration) value() any {
	return strings.Replace(strings.Replace(f.to.String(), "m0s", "m", 1), "h0m", "h", 1)
}

func (f duration) parse(text string) error {
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || d <= 0 {
		return fmt.Errorf(`%.60q is not a length of time: give a number and a unit, such as "30s", "5m" or "1h"`, text)
	}
	*f.to = d
	return nil
}

type ports struct{ to *[]int }

func (f ports) value() any { return append([]int{}, *f.to...) }

func (f ports) parse(text string) error {
	var list []int
	for _, item := range items(text) {
		port, err := strconv.Atoi(item)
		if err != nil || port < 1 || port > math.MaxUint16 {
			return fmt.Errorf("%.60q is not a port: give numbers from 1 to %d, such as 3000,5173", item, math.MaxUint16)
		}
		list = append(list, port)
	}
	slices.Sort(list)
	*f.to = slices.Compact(list)
	return nil
}

type allowList struct{ to *[]string }

func (f allowList) value() any { return append([]string{}, *f.to...) }

func (f allowList) parse(text string) error {
	list := items(text)
	if _, err := lan.ParseAllow(list); err != nil {
		return err
	}
	*f.to = list
	return nil
}

// items splits a list, which may be typed as the file shows it. The brackets of
// an IPv6 address are told from a list's by the colon that they enclose unquoted.
func items(text string) []string {
	inner, opens := strings.CutPrefix(text, "[")
	inner, closes := strings.CutSuffix(inner, "]")
	if opens && closes && (strings.ContainsAny(inner, `"'`) || strings.Count(inner, ":") < 2) {
		text = inner
	}
	var list []string
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(`,;"'`, r) || unicode.IsSpace(r) }) {
		list = append(list, item)
	}
	return list
}
