package install

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"porthole/images/manifest"
)

var errNoSource = errors.New("no source is set for the browser image: run `porthole image install URL|DIR`, " +
	"or `porthole settings set image_source URL`. On Linux, `porthole image build DIR` makes one")

// source is a place that holds a manifest and its archive.
type source interface {
	manifest(ctx context.Context) (manifest.Manifest, error)
	// archive returns a local, unverified copy of the archive. It may use the path download for that.
	archive(ctx context.Context, want manifest.Sum, download string, meter meter) (string, error)
}

// parseSource also accepts the address of either published file, which is what people copy.
func parseSource(text string) (source, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, errNoSource
	}
	if !strings.Contains(text, "://") {
		return folder(folderOf(text)), nil
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("the image's source is not a URL: %w", err)
	}
	address.Path = folderOf(address.Path)
	if address.Scheme == "file" {
		return folder(address.Path), nil
	}
	return server{address}, checkTransport(address)
}

func folderOf(name string) string {
	if base := path.Base(name); base == manifest.Name(runtime.GOARCH) || base == manifest.ArchiveName(runtime.GOARCH) {
		return path.Dir(name)
	}
	return name
}

type folder string

func (f folder) manifest(context.Context) (manifest.Manifest, error) {
	file, err := os.Open(filepath.Join(string(f), manifest.Name(runtime.GOARCH)))
	if err != nil {
		return manifest.Manifest{}, fmt.Errorf("%w. Name the folder that `porthole image build` wrote, or an https:// URL", err)
	}
	defer file.Close()
	m, err := manifest.Read(file, runtime.GOARCH)
	if err != nil {
		return m, fmt.Errorf("cannot use %s: %w", file.Name(), err)
	}
	return m, nil
}

func (f folder) archive(context.Context, manifest.Sum, string, meter) (string, error) {
	return filepath.Join(string(f), manifest.ArchiveName(runtime.GOARCH)), nil
}
