package browser

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	browserdomain "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/target"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

const (
	maxDownloads = 200
	maxRunning   = 16
	// stalledAfter keeps a server that holds a download open from keeping the browser alive for ever.
	stalledAfter = 2 * time.Minute
)

// The states of a download.
const (
	Running  = "inProgress"
	Finished = "completed"
	Failed   = "canceled"
)

// Download is a file that a page sent to the browser machine.
type Download struct {
	// Name is unique in the browser, and is never more than a plain file name.
	Name, State  string
	Bytes, Total int64

	guid, url     string
	tab           *Tab
	began, grewAt time.Time
}

var (
	guidPattern  = regexp.MustCompile(`^[0-9a-f-]{36}$`)
	unsafeInName = regexp.MustCompile(`[/\\:\p{C}]|^[.\s~-]+`)
)

func plainName(suggested string) string {
	if name := unsafeInName.ReplaceAllString(text.Prefix(suggested, 200), "_"); name != "" {
		return name
	}
	return "download"
}

func (b *Browser) watchDownloads() {
	cdp.On(b.Session(), browserdomain.DownloadWillBegin, b.beginDownload)
	cdp.On(b.Session(), browserdomain.DownloadProgress, func(e browserdomain.EventDownloadProgress) {
		var ended Download
		b.update(func() {
			for _, d := range b.downloads {
				if d.guid == e.GUID && d.State == Running {
					if int64(e.ReceivedBytes) > d.Bytes {
						d.Bytes, d.grewAt = int64(e.ReceivedBytes), time.Now()
					}
					d.Total = int64(e.TotalBytes)
					ended = *d
				}
			}
		})
		if ended.State = string(e.State); ended.tab != nil && ended.State != Running {
			b.endDownload(ended)
		}
	})
}

func (b *Browser) beginDownload(e browserdomain.EventDownloadWillBegin) {
	t := b.findTab(func(t *Tab) bool { return t.page.HasFrame(e.FrameID) })
	if t == nil {
		t = b.Selected()
	} else if opener := b.Tab(t.openerID); opener != nil && t.page.Location().URL == blank {
		if t.isArriving() {
			// Chromium would close it too, but at a moment of its own choosing.
			defer cdp.Send(b.Session(), target.CloseTarget, target.CloseTargetParams{TargetID: t.target})
		}
		t = opener
	}
	if t == nil {
		return
	}
	d := &Download{Name: plainName(e.SuggestedFilename), State: Running, guid: e.GUID, url: showURL(e.URL), tab: t, began: time.Now(), grewAt: time.Now()}
	running := slices.DeleteFunc(b.Downloads(), func(d Download) bool { return d.State != Running })
	refusal := ""
	if allowed := b.env.Load().Downloads; allowed == nil || !allowed() {
		refusal = "downloads are turned off in this workspace. The person can run: porthole settings set downloads true"
	} else if len(running) >= maxRunning || !guidPattern.MatchString(e.GUID) {
		refusal = fmt.Sprintf("%d downloads are running already.", maxRunning)
	}
	if refusal != "" {
		d.State = Failed
		cdp.Send(b.Session(), browserdomain.CancelDownload, browserdomain.CancelDownloadParams{GUID: e.GUID})
		t.note(fmt.Sprintf("The download of %s was refused: %s", text.Quote(d.Name, 200), refusal))
	}
	b.update(func() {
		stem, extension := strings.TrimSuffix(d.Name, path.Ext(d.Name)), path.Ext(d.Name)
		for n := 1; slices.ContainsFunc(b.downloads, func(other *Download) bool { return other.Name == d.Name }); n++ {
			d.Name = fmt.Sprintf("%s (%d)%s", stem, n, extension)
		}
		if len(b.downloads) == maxDownloads {
			oldest := slices.IndexFunc(b.downloads, func(d *Download) bool { return d.State != Running })
			b.downloads = slices.Delete(b.downloads, oldest, oldest+1)
		}
		b.downloads = append(b.downloads, d)
	})
	t.page.Changed.Fire()
}

// endDownload writes the note first, so that whoever sees the state has the note too.
func (b *Browser) endDownload(ended Download) {
	if ended.State == Finished {
		ended.tab.note(fmt.Sprintf("Downloaded %s (%d bytes). browser_download copies it into the workspace.", text.Quote(ended.Name, 220), ended.Bytes))
	} else if ended.Bytes == 0 {
		// Chromium does not say how the server answered.
		ended.tab.note(fmt.Sprintf("The download of %s failed before its first byte. Opening %s shows why.", text.Quote(ended.Name, 220), ended.url))
	} else {
		ended.tab.note(fmt.Sprintf("The download of %s failed after %d bytes.", text.Quote(ended.Name, 220), ended.Bytes))
	}
	b.update(func() {
		for _, d := range b.downloads {
			if d.guid == ended.guid {
				d.State = ended.State
			}
		}
	})
	ended.tab.page.Changed.Fire()
}

// Downloads returns the downloads, oldest first.
func (b *Browser) Downloads() []Download {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := make([]Download, len(b.downloads))
	for i, d := range b.downloads {
		all[i] = *d
	}
	return all
}

func (t *Tab) downloadsSince(since time.Time) []Download {
	return slices.DeleteFunc(t.browser.Downloads(), func(d Download) bool { return d.tab != t || d.began.Before(since) })
}

// OpenDownload waits for the download with this name to finish, and opens it.
func (b *Browser) OpenDownload(ctx context.Context, name string) (io.ReadCloser, Download, error) {
	for {
		changed, all := b.changed.Next(), b.Downloads()
		at := slices.IndexFunc(all, func(d Download) bool { return d.Name == strings.TrimSpace(name) })
		if at < 0 {
			return nil, Download{}, noSuchDownload(name, all)
		}
		switch d := all[at]; {
		case d.State == Finished:
			files := b.env.Load().Files
			content, err := files.OpenFile(ctx, path.Join(files.DownloadDir(), d.guid))
			return content, d, err
		case d.State != Running || page.Closed(b.Done()):
			return nil, d, fmt.Errorf("The download of %s failed. Start it again from the page.", text.Quote(d.Name, 220))
		case page.Await(ctx, changed, time.Second) != nil:
			return nil, d, fmt.Errorf("%s is still downloading, at %d bytes. Call again to keep waiting.", text.Quote(d.Name, 220), d.Bytes)
		}
	}
}

func noSuchDownload(name string, all []Download) error {
	if len(all) == 0 {
		return errors.New("Nothing has been downloaded in this browser. Click the link or open its URL first.")
	}
	var names []string
	for _, d := range all[max(len(all)-20, 0):] {
		names = append(names, text.Quote(d.Name, 220))
	}
	return fmt.Errorf("No download is named %s. There are %s.", text.Quote(name, 220), strings.Join(names, ", "))
}
