// Command darwintypes type-checks the module as a Mac with cgo would compile it.
//
// Elsewhere neither the compiler nor go vet can read the vz driver, which needs Apple's headers.
// go/types can, by leaving whatever comes from C unchecked.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

func main() {
	if err := check(".", os.Args[1:]...); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// listed is a package as go list describes it.
type listed struct {
	ImportPath, Dir   string
	GoFiles, CgoFiles []string
	ImportMap         map[string]string
	DepOnly           bool
}

// check reports the mistakes in the packages that match the patterns.
func check(dir string, patterns ...string) error {
	list := exec.Command("go", append([]string{"list", "-deps", "-json"}, patterns...)...)
	list.Dir, list.Stderr = dir, os.Stderr
	list.Env = append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=1")
	output, err := list.Output()
	if err != nil {
		return fmt.Errorf("go list: %w", err)
	}
	c := checker{files: token.NewFileSet(), checked: map[string]*types.Package{"unsafe": types.Unsafe}}
	// go list names every package after those that it imports.
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
		var pkg listed
		if err := packages.Decode(&pkg); err != nil {
			return err
		}
		if c.checked[pkg.ImportPath] == nil {
			c.check(pkg)
		}
	}
	return errors.Join(c.mistakes...)
}

type checker struct {
	files    *token.FileSet
	checked  map[string]*types.Package
	mistakes []error
}

func (c *checker) check(pkg listed) {
	report := func(err error) {
		if !pkg.DepOnly {
			c.mistakes = append(c.mistakes, err)
		}
	}
	var syntax []*ast.File
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		file, err := parser.ParseFile(c.files, filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			report(err)
			continue
		}
		syntax = append(syntax, file)
	}
	config := types.Config{
		FakeImportC:      true,
		IgnoreFuncBodies: pkg.DepOnly,
		Importer:         importer{c.checked, pkg.ImportMap},
		Error:            report,
	}
	c.checked[pkg.ImportPath], _ = config.Check(pkg.ImportPath, c.files, syntax, nil)
}

type importer struct {
	checked  map[string]*types.Package
	vendored map[string]string
}

func (i importer) Import(path string) (*types.Package, error) {
	if actual, ok := i.vendored[path]; ok {
		path = actual
	}
	if pkg := i.checked[path]; pkg != nil {
		return pkg, nil
	}
	return nil, fmt.Errorf("go list did not name %s", path)
}
