package page

import (
	"crypto/rand"
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

//go:embed script/*.ts
var sources embed.FS

// Scripts are the helpers that run in pages.
type Scripts struct {
	helper  string
	printer string
}

// Compile bundles the TypeScript once, while the first Chromium starts, so that
// the harness builds with Go alone and the repository holds no bundle.
var Compile = sync.OnceValues(func() (*Scripts, error) {
	helper, err := bundle("main", aliased())
	if err != nil {
		return nil, err
	}
	printer, err := bundle("print", esbuild.BuildOptions{})
	return &Scripts{helper: helper, printer: "function(limit){'use strict';const job={value:this,limit};" + printer + "return job.text}"}, err
})

// hideable is the members that the helper uses on elements of any kind, and so on forms. See script/members.ts.
// Every property of such a name is renamed, so none may be an option or a key of a reply.
const hideable = `checkVisibility childNodes children classList clientHeight clientWidth closest
	compareDocumentPosition contains firstChild firstElementChild getAnimations getAttribute getAttributeNames
	getBoundingClientRect getClientRects getElementsByTagName getHTML getRootNode hasAttribute hasAttributes innerText
	isConnected isContentEditable localName matches nextElementSibling nextSibling nodeType offsetHeight offsetParent offsetWidth outerHTML
	parentElement parentNode previousSibling querySelector querySelectorAll scrollHeight scrollIntoView
	scrollLeft scrollTop scrollWidth shadowRoot textContent`

func aliased() esbuild.BuildOptions {
	members, aliases, prefix := strings.Fields(hideable), map[string]any{}, "$"+rand.Text()[:8]
	for i, member := range members {
		aliases[member] = prefix + strconv.Itoa(i)
	}
	encoded, _ := json.Marshal(aliases) // They are strings.
	return esbuild.BuildOptions{
		MangleProps: "^(" + strings.Join(members, "|") + ")$", MangleCache: aliases, Define: map[string]string{"ALIASES": strconv.Quote(string(encoded))},
	}
}

func bundle(entry string, options esbuild.BuildOptions) (string, error) {
	embedded := esbuild.Plugin{Name: "embedded", Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			return esbuild.OnResolveResult{Path: path.Join("script", args.Path) + ".ts", Namespace: "embedded"}, nil
		})
		build.OnLoad(esbuild.OnLoadOptions{Filter: "."}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			source, err := sources.ReadFile(args.Path)
			return esbuild.OnLoadResult{Contents: new(string(source)), Loader: esbuild.LoaderTS}, err
		})
	}}
	options.EntryPoints, options.Plugins = []string{entry}, []esbuild.Plugin{embedded}
	options.Bundle, options.Format = true, esbuild.FormatIIFE
	options.MinifyWhitespace, options.MinifyIdentifiers, options.MinifySyntax = true, true, true
	result := esbuild.Build(options)
	if len(result.Errors) > 0 {
		return "", fmt.Errorf("compiling the page helper: %s", strings.Join(esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{}), ""))
	}
	return string(result.OutputFiles[0].Contents), nil
}
