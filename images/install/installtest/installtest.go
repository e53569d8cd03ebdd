// Package installtest makes small images for tests.
package installtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"porthole/images/build"
	"porthole/images/install"
	"porthole/images/manifest"
)

// Publish returns a folder with an image, each of whose files holds its name and then content.
func Publish(t *testing.T, content string) string {
	t.Helper()
	work, dir := t.TempDir(), t.TempDir()
	for _, name := range append(manifest.Files(), "versions") {
		if err := os.WriteFile(filepath.Join(work, name), []byte(name+" "+content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := build.Pack(t.Context(), work, dir, runtime.GOARCH); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Store returns a store in which such an image is installed.
func Store(t *testing.T, content string) install.Store {
	t.Helper()
	store := install.Store{Dir: t.TempDir()}
	if _, err := store.Install(t.Context(), Publish(t, content), func(install.Progress) {}); err != nil {
		t.Fatal(err)
	}
	return store
}
