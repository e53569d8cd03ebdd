package profile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"

	. "github.com/onsi/gomega"
	"github.com/zalando/go-keyring"

	"porthole/harness/api"
)

func newStore(t *testing.T) *Store { return NewStore(api.Home{Dir: t.TempDir(), Moved: true}) }

func open(t *testing.T, store *Store, workspace string) *Profile {
	p, err := store.Open(t.Context(), workspace)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return p
}

func saved(t *testing.T, store *Store, workspace, content string) *Profile {
	p := open(t, store, workspace)
	NewWithT(t).Expect(p.write(cookies, strings.NewReader(content))).To(Succeed())
	return p
}

func contentOf(p *Profile, part part) (string, error) {
	var content strings.Builder
	err := p.read(part, func(r io.Reader) error {
		_, err := io.Copy(&content, r)
		return err
	})
	return content.String(), err
}

func TestProfileIsPrivateAndEncrypted(t *testing.T) {
	g, store := NewWithT(t), newStore(t)
	p := saved(t, store, "a", "secret-cookie")
	g.Expect(contentOf(open(t, store, "a"), cookies)).To(Equal("secret-cookie"))
	g.Expect(os.ReadFile(p.path(cookies))).To(And(HavePrefix("porthole-profile 1 cookies\n"), Not(ContainSubstring("secret"))))
	for _, path := range []string{p.dir, p.path(cookies), store.keys.dir, store.keys.path("a")} {
		info, err := os.Stat(path)
		g.Expect(info.Mode().Perm()&0o077, err).To(BeZero(), path)
	}

	other := saved(t, store, "b", "")
	g.Expect(os.Rename(p.path(cookies), other.path(cookies))).To(Succeed())
	g.Expect(store.Open(t.Context(), "b")).Error().To(MatchError(ContainSubstring("another key")))
}

func TestEveryFlippedByteAndEveryCutIsNoticed(t *testing.T) {
	g, store := NewWithT(t), newStore(t)
	path := saved(t, store, "a", "secret-cookie").path(cookies)
	good, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	for i := range good {
		flipped := []byte(string(good))
		flipped[i] ^= 1
		for _, bad := range [][]byte{flipped, good[:i]} {
			g.Expect(os.WriteFile(path, bad, 0o600)).To(Succeed())
			g.Expect(store.Open(t.Context(), "a")).Error().To(MatchError(And(ContainSubstring(path), ContainSubstring("porthole forget"))), "byte %d", i)
		}
	}
}

// The home in testdata was written in format 1, under a key made for it alone.
// Never write it again: it stands for what people have on their disks.
func TestProfileOfTheFirstFormatOpens(t *testing.T) {
	g := NewWithT(t)
	p := open(t, NewStore(api.Home{Dir: "testdata/format1", Moved: true}), "shop")
	g.Expect(contentOf(p, cookies)).To(ContainSubstring(`"value":"signed-in"`))
	g.Expect(contentOf(p, storage)).To(Equal("an archive"))
}

func TestNewerFormatIsNamed(t *testing.T) {
	g, store := NewWithT(t), newStore(t)
	g.Expect(os.WriteFile(saved(t, store, "a", "").path(cookies), []byte("porthole-profile 2 cookies\n"), 0o600)).To(Succeed())
	g.Expect(store.Open(t.Context(), "a")).Error().To(MatchError(ContainSubstring("newer Porthole")))
}

func TestMissingKeyIsNotReplaced(t *testing.T) {
	g, store := NewWithT(t), newStore(t)
	saved(t, store, "a", "secret-cookie")
	g.Expect(os.Remove(store.keys.path("a"))).To(Succeed())
	g.Expect(store.Open(t.Context(), "a")).Error().To(MatchError(ContainSubstring("is missing")))
	g.Expect(store.keys.path("a")).NotTo(BeAnExistingFile())
}

func TestFailedSaveKeepsThePreviousCopy(t *testing.T) {
	g := NewWithT(t)
	p := saved(t, newStore(t), "a", "good")
	cut := io.MultiReader(strings.NewReader(strings.Repeat("x", 1<<20)), iotest.ErrReader(syscall.ENOSPC))
	g.Expect(p.write(cookies, cut)).To(MatchError(syscall.ENOSPC))
	g.Expect(contentOf(p, cookies)).To(Equal("good"))
	g.Expect(os.ReadDir(p.dir)).To(HaveLen(1))
}

func TestForgetLeavesWhatIsNotItsOwn(t *testing.T) {
	g, store := NewWithT(t), newStore(t)
	p, other := saved(t, store, "a", "mine"), saved(t, store, "b", "theirs")
	g.Expect(os.WriteFile(filepath.Join(p.dir, "disk.img"), nil, 0o600)).To(Succeed())
	g.Expect(store.Forget(t.Context(), "a")).To(BeTrue())
	g.Expect(os.ReadDir(p.dir)).To(ConsistOf(HaveField("Name()", "disk.img")))
	g.Expect(store.keys.path("a")).NotTo(BeAnExistingFile())
	g.Expect(store.Forget(t.Context(), "a")).To(BeFalse())
	g.Expect(contentOf(other, cookies)).To(Equal("theirs"))
}

type fakeKeyring struct {
	absent  bool
	unlock  func() error
	secrets map[string]string
}

func (f *fakeKeyring) Present() bool { return !f.absent }

func (f *fakeKeyring) Get(account string) (string, error) {
	if err := f.unlock(); err != nil {
		return "", err
	}
	if secret, ok := f.secrets[account]; ok {
		return secret, nil
	}
	return "", keyring.ErrNotFound
}

func (f *fakeKeyring) Set(account, secret string) error {
	f.secrets[account] = secret
	return nil
}

func (f *fakeKeyring) Delete(account string) error {
	delete(f.secrets, account)
	return nil
}

func storeWithKeyring(t *testing.T) (*Store, *fakeKeyring) {
	store, ring := newStore(t), &fakeKeyring{unlock: func() error { return nil }, secrets: map[string]string{}}
	store.keys.ring = ring
	return store, ring
}

func TestKeyLivesInTheKeyring(t *testing.T) {
	g := NewWithT(t)
	store, ring := storeWithKeyring(t)
	saved(t, store, "a", "secret-cookie")
	g.Expect(contentOf(open(t, store, "a"), cookies)).To(Equal("secret-cookie"))
	g.Expect(store.keys.dir).NotTo(BeAnExistingFile())
	g.Expect(store.Forget(t.Context(), "a")).To(BeTrue())
	g.Expect(ring.secrets).To(BeEmpty())
}

func TestKeyMadeWithoutAKeyringOutlastsItsArrival(t *testing.T) {
	store, ring := storeWithKeyring(t)
	ring.absent = true
	saved(t, store, "a", "secret-cookie")
	ring.absent = false
	NewWithT(t).Expect(contentOf(open(t, store, "a"), cookies)).To(Equal("secret-cookie"))
}

func TestLockedKeyringIsReportedAndNotBypassed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, unlock := range []func() error{
			func() error { return errors.New("the prompt was dismissed") },
			func() error { <-t.Context().Done(); return io.EOF },
		} {
			g := NewWithT(t)
			store, ring := storeWithKeyring(t)
			ring.unlock = unlock
			g.Expect(store.Open(t.Context(), "a")).Error().To(MatchError(ContainSubstring("Unlock it")))
			g.Expect(store.keys.dir).NotTo(BeAnExistingFile())
		}
	})
}
