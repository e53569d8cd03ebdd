package page

import "testing"

func TestKeepsTellsFormattingFromAnotherValue(t *testing.T) {
	for _, c := range []struct {
		wanted           string
		formatted, other []string
	}{
		{"1.5", []string{"$1.50", "1,5 kg", "1.500", "01.5"}, []string{"15", "1.55", "-1.5", "0.15", ""}},
		{"-5", []string{"-5.00", "−5 °C", "-$5", "(5)"}, []string{"5", "-50", "-"}},
		{"5", []string{"5.00", "05", "5%"}, []string{"15", "50", "0.5"}},
		{"0", []string{"0.00"}, []string{"", "$"}},
		{"1234567.8", []string{"1,234,567.80", "1.234.567,8", "1\u202f234\u202f567,80 €"}, []string{"12,345,678"}},
		{"1500", []string{"1,500", "1.500", "$1,500.00"}, []string{"15,000", "150"}},
		{"4155550123", []string{"(415) 555-0123", "+1 415 555 0123"}, []string{"(415) 555-012_", "14155550123"}},
		{"sw1a 1aa", []string{"SW1A1AA"}, []string{"SW1A", "SW1A 1AA 2"}},
		{"", []string{"(___) ___"}, []string{"old"}},
	} {
		for _, held := range c.formatted {
			if !keeps(held, c.wanted) {
				t.Errorf("%q should pass for %q", held, c.wanted)
			}
		}
		for _, held := range c.other {
			if keeps(held, c.wanted) {
				t.Errorf("%q should not pass for %q", held, c.wanted)
			}
		}
	}
}

func TestSameLinesMindsIndentationAndBrackets(t *testing.T) {
	const code = "if (a) {\n  b();\n}"
	for held, same := range map[string]bool{
		"if (a) {\r\n\r\n\u00a0 b(); \n}\n": true,
		"if (a) {\n    b();\n}":             false,
		code + "\n}":                        false,
	} {
		if sameLines(held, code) != same {
			t.Errorf("sameLines(%q) should be %t", held, same)
		}
	}
}

func FuzzKeeps(f *testing.F) {
	f.Add("1,234.50 €", "1234.5")
	f.Fuzz(func(t *testing.T, held, wanted string) {
		if !keeps(wanted, wanted) {
			t.Errorf("%q does not pass for itself", wanted)
		}
		if keeps(held, wanted) && essence(held) == "" && essence(wanted) != "" {
			t.Errorf("the empty %q passes for %q", held, wanted)
		}
	})
}

func TestAnEmptyMaskIsCleared(t *testing.T) {
	if !keeps("+1 (___) ___-____", "") || keeps("+1 (555) 010-2000", "") {
		t.Error("only a mask that shows its blanks counts as cleared")
	}
}
