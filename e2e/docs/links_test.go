package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// anchors returns a page's headings as GitHub spells them in a link.
func anchors(page string) (all []string) {
	for _, heading := range captures(`(?m)^#+ (.*)`, read(page)) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

func leadsSomewhere(page, link string) bool {
	file, anchor, _ := strings.Cut(link, "#")
	if file != "" {
		page = filepath.Join(filepath.Dir(page), file)
	}
	_, err := os.Stat(page)
	return err == nil && (anchor == "" || slices.Contains(anchors(page), anchor))
}

var _ = It("The manual links only to pages and headings that exist", func() {
	pages, err := filepath.Glob(rig.Path("docs", "*.md"))
	Expect(pages, err).NotTo(BeEmpty())
	var dead []string
	for _, page := range append(pages, rig.Path("README.md")) {
		for _, link := range captures(`\]\(([^):\s]+)\)`, read(page)) {
			if !leadsSomewhere(page, link) {
				dead = append(dead, filepath.Base(page)+": "+link)
			}
		}
	}
	Expect(dead).To(BeEmpty())
})
