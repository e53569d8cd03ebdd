package logs

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	cdpio "github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/network"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/logs/sourcemap"
)

const (
	// maxFileBytes is the largest script or source map that is read.
	maxFileBytes = 16 << 20
	chunkBytes   = 1 << 20
)

// responseBody returns the start of a body that the browser holds, and how many bytes follow it.
func responseBody(ctx context.Context, x *exchange) (body string, cut int, err error) {
	// Not cdproto's result type, which fails on base64 that the connection has shortened.
	type result struct {
		Body   string `json:"body"`
		Base64 bool   `json:"base64Encoded"`
	}
	command := protocol.Command[network.GetResponseBodyParams, result]{Method: network.CommandGetResponseBody}
	got, err := cdp.Call(ctx, x.session, command, network.GetResponseBodyParams{RequestID: network.RequestID(x.ID)})
	body, cut = cdp.Shortened(got.Body)
	if err == nil && got.Base64 {
		decoded, err := base64.StdEncoding.DecodeString(body[:len(body)/4*4])
		return string(decoded), cut * 3 / 4, err
	}
	return body, cut, err
}

// load has Chromium fetch a file for the page, as DevTools does. So the address policy, Local
// Network Access, cookies and certificates all apply as they do to the page's own requests.
func load(ctx context.Context, top document, address string) ([]byte, network.Headers, error) {
	if top.session == nil || !strings.HasPrefix(address, "http") {
		return nil, nil, errors.New("not a web address")
	}
	loaded, err := cdp.Call(ctx, top.session, network.LoadNetworkResource, network.LoadNetworkResourceParams{
		FrameID: top.frame, URL: address,
		Options: &network.LoadNetworkResourceOptions{DisableCache: true, IncludeCredentials: true},
	})
	if err != nil {
		return nil, nil, err
	}
	if loaded.Resource == nil || !loaded.Resource.Success {
		return nil, nil, errors.New("the server did not send it")
	}
	stream := loaded.Resource.Stream
	defer cdp.Send(top.session, cdpio.Close, cdpio.CloseParams{Handle: stream})
	var content []byte
	for len(content) <= maxFileBytes {
		chunk, err := cdp.Call(ctx, top.session, cdpio.Read, cdpio.ReadParams{Handle: stream, Size: chunkBytes})
		content = append(content, chunk.Data...)
		if err != nil || chunk.EOF {
			return content, loaded.Resource.Headers, err
		}
	}
	return nil, nil, fmt.Errorf("it is over %d MiB", maxFileBytes>>20)
}

// loadMap returns the map that the code at address links to, and the size of its text.
func loadMap(ctx context.Context, top document, address, link string) (mapping *sourcemap.Map, size int, err error) {
	var data []byte
	if strings.HasPrefix(link, "data:") {
		data, err = sourcemap.Inline(link)
	} else {
		address = sourcemap.Resolve(address, link)
		data, _, err = load(ctx, top, address)
	}
	if err != nil {
		return nil, 0, err
	}
	mapping, err = sourcemap.Parse(address, data)
	return mapping, len(data), err
}

// sameVersion reports whether no validator shows that a file has changed since x fetched it.
func sameVersion(x *exchange, now network.Headers) bool {
	for name, value := range now {
		if strings.EqualFold(name, "ETag") || strings.EqualFold(name, "Last-Modified") {
			if before := header(x.responseHeaders, name); before != "" && before != value {
				return false
			}
		}
	}
	return true
}

// SourceMap returns the map that a style sheet at address links to, or nil if it cannot be had in time.
func (l *Log) SourceMap(ctx context.Context, address, link string) *sourcemap.Map {
	ctx, cancel := context.WithTimeout(ctx, l.patience())
	defer cancel()
	l.mu.Lock()
	top := l.top
	l.mu.Unlock()
	mapping, _, _ := loadMap(ctx, top, address, link)
	return mapping
}
