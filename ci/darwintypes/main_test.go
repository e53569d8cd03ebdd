package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAMistakeInCodeForMacsAloneIsFound(t *testing.T) {
	const library = "package library\n\nimport \"C\"\n\nfunc Start(cpus uint) { C.start(cpus) }\n"
	const driver = "//go:build cgo\n\npackage driver\n\nimport \"sample/library\"\n\nfunc _() { library.CALL }\n"
	for call, mistake := range map[string]string{`Start(2)`: "", `Start("2")`: "as uint value", `Boot(2)`: "undefined: library.Boot"} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{
			"go.mod":                    {Data: []byte("module sample\n")},
			"library/library_darwin.go": {Data: []byte(library)},
			"driver_darwin.go":          {Data: []byte(strings.Replace(driver, "CALL", call, 1))},
		}); err != nil {
			t.Fatal(err)
		}
		err := check(dir, ".")
		if (err == nil) != (mistake == "") || err != nil && !strings.Contains(err.Error(), mistake) {
			t.Errorf("%s: got %v, want %q", call, err, mistake)
		}
	}
}
