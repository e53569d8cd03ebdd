package view

import (
	"bytes"
	"context"
	"encoding/base64"
	"net/http"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	cdpio "github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/network"

	"porthole/harness/internal/browser"
	"porthole/harness/internal/browser/cdp"
)

const maxIconBytes = 128 << 10

// icon is the favicon of one document.
type icon struct {
	document string
	dataURL  string // Guarded by the view's lock.
}

// Icons returns the tabs' favicons as data URLs, so that a pane fetches nothing from a site.
func (v *View) Icons() map[string]string {
	v.mu.Lock()
	defer v.mu.Unlock()
	all := map[string]string{}
	for tab, icon := range v.icons {
		all[idOf(tab)] = icon.dataURL
	}
	return all
}

func (v *View) refreshIcons() {
	v.mu.Lock()
	defer v.mu.Unlock()
	icons := map[*browser.Tab]*icon{}
	for _, tab := range v.browser.Tabs() {
		known, document := v.icons[tab], tab.Page().Location().Loader
		if !tab.Info().Loading && (known == nil || known.document != document) {
			fresh := &icon{document: document}
			known = fresh
			go guarded(v.life, func(ctx context.Context) {
				dataURL := fetchIcon(ctx, tab)
				v.update(func() { fresh.dataURL = dataURL })
			})
		}
		if known != nil {
			icons[tab] = known
		}
	}
	v.icons = icons
}

// fetchIcon returns "" for a tab that has no icon to be had.
func fetchIcon(ctx context.Context, tab *browser.Tab) string {
	root, err := tab.Page().Root(ctx)
	if err != nil {
		return ""
	}
	address, _ := run[string](ctx, root, "iconAddress")
	switch {
	case strings.HasPrefix(address, "data:image/") && len(address) <= maxIconBytes:
		return address
	case !strings.HasPrefix(address, "http"):
		return ""
	}
	content := load(ctx, tab, address)
	kind := http.DetectContentType(content)
	if !strings.HasPrefix(kind, "image/") {
		if !bytes.Contains(content, []byte("<svg")) {
			return ""
		}
		kind = "image/svg+xml"
	}
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content)
}

// load fetches through DevTools, which keeps the request out of the page's sight and out of the agent's log.
func load(ctx context.Context, tab *browser.Tab, address string) []byte {
	loaded, err := cdp.Call(ctx, tab.Session(), network.LoadNetworkResource, network.LoadNetworkResourceParams{
		FrameID: protocol.FrameID(tab.Target()), URL: address, Options: &network.LoadNetworkResourceOptions{},
	})
	if err != nil || loaded.Resource == nil || loaded.Resource.Stream == "" {
		return nil
	}
	defer cdp.Send(tab.Session(), cdpio.Close, cdpio.CloseParams{Handle: loaded.Resource.Stream})
	read, err := cdp.Call(ctx, tab.Session(), cdpio.Read, cdpio.ReadParams{Handle: loaded.Resource.Stream, Size: maxIconBytes})
	if err != nil || len(read.Data) >= maxIconBytes {
		return nil
	}
	return read.Data
}
