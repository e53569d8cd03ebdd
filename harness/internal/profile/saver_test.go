package profile

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

// fakeBrowser is a jar and a disk, whose storage is its own stamp.
type fakeBrowser struct {
	mu               sync.Mutex
	cookies, storage string
	asked            int
	reports          []error
	refuseCookies    error
}

func (f *fakeBrowser) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *fakeBrowser) hold(cookies, storage string) {
	f.locked(func() { f.cookies, f.storage = cookies, storage })
}

func (f *fakeBrowser) Cookies(context.Context) (cookies []byte, _ error) {
	f.locked(func() { cookies, f.asked = []byte(f.cookies), f.asked+1 })
	return cookies, nil
}

func (f *fakeBrowser) SetCookies(_ context.Context, cookies []byte) error {
	f.cookies = string(cookies)
	return f.refuseCookies
}

func (f *fakeBrowser) PutProfile(_ context.Context, archive io.Reader) (string, error) {
	content, err := io.ReadAll(archive)
	f.storage = string(content)
	return f.storage, err
}

func (f *fakeBrowser) OpenProfile(_ context.Context, known string) (archive io.ReadCloser, stamp string, _ error) {
	f.locked(func() { stamp = f.storage })
	if stamp != known {
		archive = io.NopCloser(strings.NewReader(stamp))
	}
	return archive, stamp, nil
}

func (f *fakeBrowser) restore(t *testing.T, p *Profile) (*Saver, error) {
	return p.Restore(t.Context(), f, func() (Jar, error) { return f, nil },
		func(err error) { f.locked(func() { f.reports = append(f.reports, err) }) })
}

func withSaver(t *testing.T, test func(Gomega, *fakeBrowser, *Saver)) {
	synctest.Test(t, func(t *testing.T) {
		g, browser := NewWithT(t), &fakeBrowser{}
		saver, err := browser.restore(t, open(t, newStore(t), "a"))
		g.Expect(err).NotTo(HaveOccurred())
		defer saver.Abandon()
		test(g, browser, saver)
	})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestChangesAreSavedInTime(t *testing.T) {
	withSaver(t, func(g Gomega, browser *fakeBrowser, saver *Saver) {
		browser.hold("session", "token")
		pass(time.Second)
		g.Expect(contentOf(saver.profile, cookies)).To(Equal("session"))
		pass(2 * time.Second)
		g.Expect(contentOf(saver.profile, storage)).To(Equal("token"))
	})
}

func TestIdleBrowserWritesNothing(t *testing.T) {
	withSaver(t, func(g Gomega, browser *fakeBrowser, saver *Saver) {
		browser.hold("session", "token")
		pass(storageInterval)
		g.Expect(os.RemoveAll(saver.profile.dir)).To(Succeed())
		pass(time.Minute)
		saver.Suspend(context.Background())
		g.Expect(saver.profile.dir).NotTo(BeAnExistingFile())
	})
}

func TestSuspendSavesAndThenLeavesTheBrowserAlone(t *testing.T) {
	withSaver(t, func(g Gomega, browser *fakeBrowser, saver *Saver) {
		browser.hold("session", "token")
		saver.Suspend(context.Background())
		g.Expect(contentOf(saver.profile, cookies)).To(Equal("session"))
		asked := browser.asked
		pass(time.Hour)
		g.Expect(browser.asked).To(Equal(asked))

		saver.Resume()
		browser.hold("renewed", "token")
		pass(cookieInterval)
		g.Expect(contentOf(saver.profile, cookies)).To(Equal("renewed"))
	})
}

func TestFinishKeepsWhatChromiumWritesAsItEnds(t *testing.T) {
	withSaver(t, func(g Gomega, browser *fakeBrowser, saver *Saver) {
		browser.hold("session", "")
		saver.Finish(context.Background(), func() { browser.hold("", "flushed") })
		g.Expect(contentOf(saver.profile, cookies)).To(Equal("session"))
		g.Expect(contentOf(saver.profile, storage)).To(Equal("flushed"))
	})
}

func TestFailingDiskIsReportedOnceAndRetried(t *testing.T) {
	withSaver(t, func(g Gomega, browser *fakeBrowser, saver *Saver) {
		obstacle := saver.profile.path(cookies) + partialSuffix
		g.Expect(os.MkdirAll(obstacle, 0o700)).To(Succeed())
		browser.hold("session", "")
		pass(time.Minute)
		g.Expect(browser.reports).To(ConsistOf(MatchError(ContainSubstring("saving cookies"))))
		g.Expect(os.Remove(obstacle)).To(Succeed())
		pass(cookieInterval)
		g.Expect(contentOf(saver.profile, cookies)).To(Equal("session"))
	})
}

func TestFailedRestoreSavesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, p := NewWithT(t), saved(t, newStore(t), "a", "session")
		browser := &fakeBrowser{refuseCookies: errors.New("the browser ended")}
		g.Expect(browser.restore(t, p)).Error().To(MatchError("the browser ended"))
		browser.hold("other", "")
		pass(time.Minute)
		g.Expect(contentOf(p, cookies)).To(Equal("session"))
	})
}
