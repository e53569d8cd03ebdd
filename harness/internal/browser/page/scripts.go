package page

import (
	"embed"
	"fmt"
	"path"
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
	helper, err := bundle("main")
	if err != nil {
		return nil, err
	}
	printer, err := bundle("print")
	return &Scripts{helper: helper, printer: "function(limit){'use strict';const job={value:this,limit};" + printer + "return job.text}"}, err
})

func bundle(entry string) (string, error) {
	embedded := esbuild.Plugin{Name: "embedded", Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: "."}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			return esbuild.OnResolveResult{Path: path.Join("script", args.Path) + ".ts", Namespace: "embedded"}, nil
		})
		build.OnLoad(esbuild.OnLoadOptions{Filter: "."}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			source, err := sources.ReadFile(args.Path)
			return esbuild.OnLoadResult{Contents: new(string(source)), Loader: esbuild.LoaderTS}, err
		})
	}}
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{entry}, Bundle: true, Format: esbuild.FormatIIFE,
		MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true, Plugins: []esbuild.Plugin{embedded},
	})
	if len(result.Errors) > 0 {
		return "", fmt.Errorf("compiling the page helper: %s", strings.Join(esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{}), ""))
	}
	return string(result.OutputFiles[0].Contents), nil
}
