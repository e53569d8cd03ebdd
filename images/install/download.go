package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strings"
	"time"

	"porthole/images/manifest"
)

// patience is how long a server may send nothing.
const patience = time.Minute

var errStalled = fmt.Errorf("the server sent nothing for %s", patience)

// server is a folder on a web server.
type server struct{ base *url.URL }

// checkTransport insists on TLS: the sums come from the same server, so nothing else vouches for them.
func checkTransport(address *url.URL) error {
	local := strings.EqualFold(address.Hostname(), "localhost") || net.ParseIP(address.Hostname()).IsLoopback()
	if address.Scheme == "https" || address.Scheme == "http" && local {
		return nil
	}
	return fmt.Errorf("%s could be tampered with on the way: use https://, or copy the files into a folder and name that", address.Redacted())
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= 10 {
		return errors.New("too many redirects")
	}
	return checkTransport(next.URL)
}

func (s server) manifest(ctx context.Context) (manifest.Manifest, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errStalled)
	defer cancel()
	address := s.base.JoinPath(manifest.Name(runtime.GOARCH))
	response, err := get(ctx, address, 0)
	if err != nil {
		return manifest.Manifest{}, err
	}
	defer response.Body.Close()
	m, err := manifest.Read(response.Body, runtime.GOARCH)
	if err != nil {
		return m, fmt.Errorf("cannot use %s: %w", address.Redacted(), err)
	}
	return m, nil
}

func (s server) archive(ctx context.Context, want manifest.Sum, download string, meter meter) (string, error) {
	file, err := os.OpenFile(download, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	return download, errors.Join(s.complete(ctx, file, want.Size, meter), file.Close())
}

// complete appends to file what it lacks of the archive.
func (s server) complete(ctx context.Context, file *os.File, size int64, meter meter) error {
	have, err := file.Seek(0, io.SeekEnd)
	if err != nil || have >= size {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer watchdog.Stop()
	report := meter.report
	meter.report = func(p Progress) {
		watchdog.Reset(patience)
		report(p)
	}

	response, err := get(ctx, s.base.JoinPath(manifest.ArchiveName(runtime.GOARCH)), have)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent {
		have = 0
		if err := file.Truncate(0); err != nil {
			return err
		}
	}
	added, err := io.CopyN(file, meter.watch(response.Body, Progress{Stage: Downloading, Done: have, Total: size}), size-have)
	if err != nil {
		return fmt.Errorf("the download stopped after %d of %d bytes (%w). Install again to continue from there", have+added, size, err)
	}
	return nil
}

func get(ctx context.Context, address *url.URL, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := (&http.Client{CheckRedirect: checkRedirect}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot download the image: %w", err)
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%s answered %d %s. Check the image's source", address.Redacted(), response.StatusCode, http.StatusText(response.StatusCode))
	}
	return response, nil
}
