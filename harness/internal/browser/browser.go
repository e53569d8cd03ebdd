// Package browser is one Chromium: its tabs, and the agents and the person who share them.
// Its errors are worded for the agent.
package browser

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	browserdomain "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/target"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/logs"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/mask"
)

// Refs numbers the refs of a workspace. It outlives the workspace's browsers.
type Refs = page.Refs

// Files is the browser machine's disk.
type Files interface {
	// PutFile keeps the base name.
	PutFile(ctx context.Context, name string, content io.Reader) (path string, err error)
	OpenFile(ctx context.Context, path string) (io.ReadCloser, error)
	DownloadDir() string
}

// Network is the policy that the browser runs under.
type Network = logs.Network

// Env is what a browser gets from the workspace that claims it.
type Env struct {
	Files              Files
	Network            Network
	Refs               *Refs
	Downloads, Uploads func() bool
}

// Browser is a running Chromium.
type Browser struct {
	conn    *cdp.Conn
	scripts *page.Scripts
	env     atomic.Pointer[Env]
	// slowness stretches the time after which a tab counts as frozen, on a machine that was slow to start.
	slowness int
	changed  page.Signal
	tracing  atomic.Bool
	secrets  mask.Known

	mu          sync.Mutex
	tabs        []*Tab
	lastTab     int
	selected    *Tab
	switches    int // How often the person has chosen a tab.
	takenOver   bool
	viewport    Viewport
	downloads   []*Download
	pick        *pick
	mark        Mark
	credentials map[string]string // The Authorization header for each origin.
	watchers    map[*func()]struct{}
}

// Attach takes over a new Chromium and opens a blank tab. The browser belongs to no workspace until Bind.
func Attach(ctx context.Context, pipe io.ReadWriteCloser) (*Browser, error) {
	began := time.Now()
	scripts, err := page.Compile()
	if err != nil {
		return nil, err
	}
	b := &Browser{conn: cdp.Open(pipe), scripts: scripts, viewport: defaultViewport(), watchers: map[*func()]struct{}{}, credentials: map[string]string{}}
	b.env.Store(&Env{Refs: new(Refs)})
	b.watchTargets()
	b.watchDownloads()
	cdp.On(b.Session(), fetch.RequestPaused, b.addCredentials)
	b.watchCertificates(b.Session(), func(string) {})
	tab, err := b.NewTab(ctx)
	if err == nil {
		err = tab.warm(ctx)
	}
	if err != nil {
		_ = b.Close()
		return nil, err
	}
	b.slowness = min(max(int(time.Since(began)/(2*time.Second)), 1), 5)
	return b, nil
}

// Bind gives the browser to a workspace.
func (b *Browser) Bind(env Env) {
	b.env.Store(&env)
	cdp.Send(b.Session(), browserdomain.SetDownloadBehavior, browserdomain.SetDownloadBehaviorParams{
		Behavior: "allowAndName", DownloadPath: env.Files.DownloadDir(), EventsEnabled: new(true),
	})
}

// policy is the bound network, for what exists before Bind.
type policy struct{ b *Browser }

func (p policy) IsWorkspace(host string) bool {
	network := p.b.env.Load().Network
	return network != nil && network.IsWorkspace(host)
}

func (p policy) Refusal(host string, port int) string {
	if network := p.b.env.Load().Network; network != nil {
		return network.Refusal(host, port)
	}
	return ""
}

// Session is the DevTools session of the browser itself.
func (b *Browser) Session() *cdp.Session { return b.conn.Root() }

// Mask hides the passwords that have been typed in the browser.
func (b *Browser) Mask(words string) string { return b.secrets.Text(words) }

// Done is closed when Chromium has ended.
func (b *Browser) Done() <-chan struct{} { return b.conn.Done() }

// Close ends the connection, and with it every call.
func (b *Browser) Close() error { return b.conn.Close() }

// Busy reports a download that is making progress, or a pick, during which the browser must keep running.
func (b *Browser) Busy() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.pick != nil || slices.ContainsFunc(b.downloads, func(d *Download) bool {
		return d.State == Running && time.Since(d.grewAt) < stalledAfter
	})
}

// Tabs returns the open tabs, oldest first.
func (b *Browser) Tabs() []*Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.tabs)
}

// Tab returns the open tab with this id, or nil.
func (b *Browser) Tab(id int) *Tab { return b.findTab(func(t *Tab) bool { return t.id == id }) }

func (b *Browser) tabOf(id target.ID) *Tab {
	return b.findTab(func(t *Tab) bool { return t.target == id })
}

func (b *Browser) findTab(chosen func(*Tab) bool) *Tab {
	tabs := b.Tabs()
	if i := slices.IndexFunc(tabs, chosen); i >= 0 {
		return tabs[i]
	}
	return nil
}

// URLs returns what the tabs show. It answers even when Chromium is paused or has ended.
func (b *Browser) URLs() (urls []string) {
	for _, t := range b.Tabs() {
		if url := t.page.Location().URL; url != blank {
			urls = append(urls, url)
		}
	}
	return urls
}

// CatchUp lets the pages do what they missed while they were paused, such as a hot reload.
func (b *Browser) CatchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*settleLimit)
	defer cancel()
	var tabs sync.WaitGroup
	for _, t := range b.Tabs() {
		tabs.Go(func() { t.catchUp(ctx) })
	}
	tabs.Wait()
}

// Selected returns the tab that a pane shows. It is nil only when no tab is open.
func (b *Browser) Selected() *Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.selected
}

// Select is the person's choice of a tab. It redirects no agent.
func (b *Browser) Select(t *Tab) {
	b.update(func() {
		if b.selected != t && slices.Contains(b.tabs, t) {
			b.selected = t
			b.switches++
		}
	})
	t.raise()
}

// follow shows the tab that an agent works in, unless the person has taken over.
func (b *Browser) follow(t *Tab) {
	if b.Selected() != t {
		b.update(func() {
			if !b.takenOver && slices.Contains(b.tabs, t) {
				b.selected = t
			}
		})
	}
}

// SetTakenOver turns on or off the refusal of agents' actions.
func (b *Browser) SetTakenOver(on bool) { b.update(func() { b.takenOver = on }) }

// TakenOver reports whether the person has taken over.
func (b *Browser) TakenOver() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.takenOver
}

// Mark is where an agent last pointed. Count grows with each new one.
type Mark struct {
	Tab, Count int
	At         page.Point
}

// Mark returns where an agent last pointed.
func (b *Browser) Mark() Mark {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.mark
}

// Watch calls changed whenever something that a pane shows may have changed.
// It can be called on the connection's reader, so it must not wait.
func (b *Browser) Watch(changed func()) (stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watchers[&changed] = struct{}{}
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.watchers, &changed)
	}
}

// update makes a change under the lock, and tells the watchers.
func (b *Browser) update(change func()) {
	var watchers []func()
	func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		change()
		for watcher := range b.watchers {
			watchers = append(watchers, *watcher)
		}
	}()
	b.changed.Fire()
	for _, watcher := range watchers {
		watcher()
	}
}

func (b *Browser) notify() { b.update(func() {}) }
