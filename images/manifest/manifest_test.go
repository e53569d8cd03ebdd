package manifest

import (
	"strings"
	"testing"
)

const sum = `{"size":1,"sha256":"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}`

const valid = `{"format":1,"arch":"arm64","archive":` + sum + `,"files":{"kernel":` + sum + `,"initrd":` + sum + `,"root.erofs":` + sum + `}}`

func TestReadNamesWhatIsWrong(t *testing.T) {
	if m, err := Read(strings.NewReader(valid), "arm64"); err != nil || m.UnpackedSize() != 3 {
		t.Fatal(m, err)
	}
	for _, test := range []struct{ old, new, cause string }{
		{`"format":1`, `"format":2`, "format 2"},
		{`arm64`, `amd64`, `for "amd64"`},
		{`"size":1`, `"size":500000001`, "archive has 500000001 bytes"},
		{`"size":1`, `"size":-1`, "archive has -1 bytes"},
		{`0123456789`, `../../../x`, "no SHA-256"},
		{`"kernel"`, `"../kernel"`, "kernel has 0 bytes"},
		{`"files":{`, `"files":{"extra":` + sum + `,`, "exactly the files"},
		{`{`, `{"versions":{"linux":"\u001b[2J"},`, "control character"},
		{`{`, strings.Repeat(" ", maxManifestSize) + `{`, "not an image manifest"},
	} {
		_, err := Read(strings.NewReader(strings.Replace(valid, test.old, test.new, 1)), "arm64")
		if err == nil || !strings.Contains(err.Error(), test.cause) {
			t.Errorf("with %.40s: got %v, want %q", test.new, err, test.cause)
		}
	}
}

// FuzzRead holds what the installer relies on: names and sums are safe in paths, and sizes are bounded.
func FuzzRead(f *testing.F) {
	f.Add(valid)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Read(strings.NewReader(text), "arm64")
		if err != nil {
			return
		}
		names := m.Archive.SHA256
		for name := range m.Files {
			names += name
		}
		if size := m.UnpackedSize(); strings.Contains(names, "/") || size <= 0 || size > 3*maxFileSize {
			t.Fatalf("accepted %+v", m)
		}
	})
}
