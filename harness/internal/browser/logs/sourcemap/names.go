package sourcemap

import (
	"net/url"
	"regexp"
	"strings"

	"porthole/harness/internal/text"
)

const excerptBytes = 120

var (
	library = regexp.MustCompile(`node_modules|/@vite/|/@react-refresh|/webpack/(?:runtime/|bootstrap|startup)|\[turbopack\]|^chrome`)
	// bundlerPrefix is what webpack, Next.js and Vite put before a path in the project.
	bundlerPrefix = regexp.MustCompile(`^(?:webpack(?:-internal)?://(?:@[^/]*/)?[^/]*/(?:\([\w-]+\)/)?(?:\./)?|turbopack:///(?:\[project\]/)?|file://|https?://[^/]*/@fs)`)
)

// IsLibrary reports whether a URL or a source's name shows it to be a dependency or a bundler's runtime.
func IsLibrary(source string) bool { return library.MatchString(source) }

// Resolve returns link as seen from base, or link itself where either is no URL.
func Resolve(base, link string) string {
	from, err := url.Parse(base)
	if err != nil || from.Scheme != "http" && from.Scheme != "https" {
		return link
	}
	to, err := url.Parse(link)
	if err != nil || to.IsAbs() {
		return link
	}
	return from.ResolveReference(to).String()
}

// FileName returns a source as its author knows it. Sources from the page's origin are paths in the project.
func FileName(source, origin string) string {
	name, _, _ := strings.Cut(source, "?")
	name = bundlerPrefix.ReplaceAllString(name, "")
	if path, sameOrigin := strings.CutPrefix(name, origin+"/"); sameOrigin && origin != "" {
		name = path
	}
	if name == "" {
		return "(index)"
	}
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return text.Clip(name, 200)
}

// Excerpt returns a line of code (from 0), or the part around column if the line is long.
func Excerpt(code string, line, column int) string {
	for content := range strings.Lines(code) {
		if line--; line >= 0 {
			continue
		}
		if from := min(column, len(content)) - excerptBytes/3; from > 0 && len(strings.TrimSpace(content)) > excerptBytes {
			return "…" + text.Clip(strings.TrimSpace(content[from:]), excerptBytes)
		}
		return text.Clip(strings.TrimSpace(content), excerptBytes)
	}
	return ""
}
