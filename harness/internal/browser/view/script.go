package view

import (
	"context"
	_ "embed"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"porthole/harness/internal/browser/page"
)

//go:embed script/person.ts
var scriptSource string

// script is a function that calls one of person.ts's exports on this. It leaves nothing in a page that no person uses.
var script = sync.OnceValue(func() string {
	compiled := esbuild.Transform(scriptSource, esbuild.TransformOptions{
		Loader: esbuild.LoaderTS, Format: esbuild.FormatIIFE, GlobalName: "person", MinifyWhitespace: true, MinifyIdentifiers: true,
	})
	return "function(name,...args){" + string(compiled.Code) + "return person[name](this,...args)}"
})

func run[T any](ctx context.Context, element page.Element, function string, args ...any) (result T, err error) {
	err = element.Call(ctx, script(), &result, append([]any{function}, args...)...)
	return result, err
}
