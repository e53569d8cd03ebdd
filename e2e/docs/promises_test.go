package docs_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

func goSource() string {
	GinkgoHelper()
	var source strings.Builder
	for _, folder := range []string{"e2e", "harness", "images", "pane", "vsockmcp"} {
		Expect(filepath.WalkDir(rig.Path(folder), func(path string, _ fs.DirEntry, err error) error {
			if filepath.Base(path) == "node_modules" {
				return fs.SkipDir
			}
			if filepath.Ext(path) == ".go" {
				source.WriteString(read(path))
			}
			return err
		})).To(Succeed())
	}
	return source.String()
}

var _ = It("The manual backs each security promise with a spec that exists", func() {
	_, promises, _ := strings.Cut(read(rig.Path("docs", "security.md")), "## Promises")
	promises, _, _ = strings.Cut(promises, "\n## ")
	named := append(captures(`"([^"]+)"`, promises), captures("`((?:Test|Fuzz)\\w+)`", promises)...)
	Expect(named).NotTo(BeEmpty())
	source := goSource()
	Expect(slices.DeleteFunc(named, func(spec string) bool { return strings.Contains(source, spec) })).To(BeEmpty())
})
