package cdp

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

func filtered(t *testing.T, value map[string]string) (got map[string]string) {
	t.Helper()
	message, _ := json.Marshal(value)
	out, err := io.ReadAll(newBoundedReader(bytes.NewReader(message)))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out, &got); err != nil {
		t.Fatal(err)
	}
	return got
}

func checkShortening(t *testing.T, long string) {
	t.Helper()
	got := filtered(t, map[string]string{"a": long, "data": long, "z": "last"})
	kept, cut := Shortened(got["a"])
	if !strings.HasPrefix(long, kept) || len(kept) > maxString+4 || (cut == 0) != (kept == long) {
		t.Fatalf("kept %d and cut %d of %d bytes", len(kept), cut, len(long))
	}
	if got["data"] != long || got["z"] != "last" {
		t.Fatal("another field changed")
	}
}

func TestLongStringsAreCutBetweenCharacters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", `"`, `\`, "\x01", "é", "😀", "\n"}
	for range 20 {
		var long strings.Builder
		for long.Len() < maxString+100 {
			long.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkShortening(t, long.String())
	}
}

func TestShortMessagesAroundALongOnePassUnchanged(t *testing.T) {
	short, long := `{"a":"b"}`+"\x00", `{"a":"`+strings.Repeat("x", maxString+5)+`"}`+"\x00"
	out, err := io.ReadAll(newBoundedReader(iotest.HalfReader(strings.NewReader(short + long + short + long))))
	cut := strings.Replace(long, `xxxxx"`, `…[5 bytes cut]"`, 1)
	if err != nil || string(out) != short+cut+short+cut {
		t.Fatalf("%d bytes, error %v", len(out), err)
	}
}

func TestAnEndlessMessageIsRefused(t *testing.T) {
	_, err := io.Copy(io.Discard, newBoundedReader(bytes.NewReader(bytes.Repeat([]byte("["), maxMessage+1))))
	if err == nil {
		t.Fatal("no error")
	}
}

func FuzzBoundedReader(f *testing.F) {
	f.Add("\"\\\x00é")
	f.Fuzz(func(t *testing.T, tail string) {
		checkShortening(t, strings.Repeat("x", maxString-3)+strings.ToValidUTF8(tail, "")+".")
	})
}
