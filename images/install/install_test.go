package install_test

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/gomega"

	"porthole/images/install"
	"porthole/images/install/installtest"
	"porthole/images/manifest"
)

func quietly(install.Progress) {}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func kernelOf(store install.Store) string {
	return string(must(os.ReadFile(must(store.Current()).Path(manifest.Kernel))))
}

func imagesIn(store install.Store) []string {
	return must(filepath.Glob(filepath.Join(store.Dir, "image-*")))
}

func TestSourcesAsPeopleWriteThem(t *testing.T) {
	dir := installtest.Publish(t, "new")
	server := httptest.NewServer(http.StripPrefix("/v1", http.FileServer(http.Dir(dir))))
	defer server.Close()
	for _, source := range []string{
		dir, " " + dir + "/\r\n", "file://" + dir,
		filepath.Join(dir, manifest.Name(runtime.GOARCH)), filepath.Join(dir, manifest.ArchiveName(runtime.GOARCH)),
		server.URL + "/v1", server.URL + "/v1/", strings.ToUpper(server.URL) + "/v1/" + manifest.Name(runtime.GOARCH),
	} {
		g, store := NewWithT(t), install.Store{Dir: filepath.Join(t.TempDir(), "new folder")}
		g.Expect(store.Current()).Error().To(MatchError(install.ErrNotInstalled))
		g.Expect(store.Install(t.Context(), source, quietly)).Error().NotTo(HaveOccurred(), source)
		g.Expect(kernelOf(store)).To(Equal("kernel new"))
	}
}

func TestBadSourcesNameTheCause(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/login") {
			_, _ = io.WriteString(w, "<html>Sign in")
			return
		}
		http.NotFound(w, r)
	}))
	defer server.Close()
	for source, cause := range map[string]string{
		" ":                   "no source is set",
		t.TempDir():           "porthole image build",
		server.URL:            "404",
		server.URL + "/login": "not an image manifest",
		"ftp://localhost/":    "use https://",
	} {
		_, err := install.Store{Dir: t.TempDir()}.Install(t.Context(), source, quietly)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), source)
	}
}

func TestAHeldImageOutlivesItsReplacement(t *testing.T) {
	g, store := NewWithT(t), installtest.Store(t, "old")
	held, release, err := store.Hold()
	g.Expect(err).NotTo(HaveOccurred())
	newer := installtest.Publish(t, "new")

	must(store.Install(t.Context(), newer, quietly))
	g.Expect(kernelOf(store)).To(Equal("kernel new"))
	g.Expect(os.ReadFile(held.Path(manifest.Kernel))).To(BeEquivalentTo("kernel old"))

	g.Expect(release()).To(Succeed())
	must(store.Install(t.Context(), newer, quietly))
	g.Expect(imagesIn(store)).To(HaveLen(1))
}

func TestInstallsAtOnceNeverHideTheImage(t *testing.T) {
	g, store := NewWithT(t), installtest.Store(t, "old")
	var installs sync.WaitGroup
	for _, content := range []string{"a", "b", "c", "d"} {
		dir := installtest.Publish(t, content)
		installs.Go(func() {
			if _, err := store.Install(t.Context(), dir, quietly); err != nil {
				t.Error(err)
			}
		})
		installs.Go(func() {
			for range 200 {
				if _, err := store.Current(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	installs.Wait()
	g.Expect(kernelOf(store)).To(MatchRegexp(`^kernel [abcd]$`))
}

func TestInstallingAgainRepairsDamage(t *testing.T) {
	for _, damaged := range []string{"kernel bad", "cut"} {
		g, store, dir := NewWithT(t), install.Store{Dir: t.TempDir()}, installtest.Publish(t, "new")
		kernel := must(store.Install(t.Context(), dir, quietly)).Path(manifest.Kernel)
		g.Expect(os.Remove(kernel)).To(Succeed())
		g.Expect(os.WriteFile(kernel, []byte(damaged), 0o600)).To(Succeed())
		must(store.Install(t.Context(), dir, quietly))
		g.Expect(kernelOf(store)).To(Equal("kernel new"))
	}
}

func TestACancelledInstallLeavesTheOldImage(t *testing.T) {
	g, store := NewWithT(t), installtest.Store(t, "old")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := store.Install(ctx, installtest.Publish(t, "new"), func(p install.Progress) {
		if p.Stage == install.Unpacking {
			cancel()
		}
	})
	g.Expect(err).To(MatchError(context.Canceled))
	g.Expect(kernelOf(store)).To(Equal("kernel old"))
	g.Expect(imagesIn(store)).To(HaveLen(1))
}

func TestAServerWithoutRangesIsReadFromTheStart(t *testing.T) {
	g, store, dir := NewWithT(t), install.Store{Dir: t.TempDir()}, installtest.Publish(t, "new")
	var cutOnce sync.Once
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := must(os.ReadFile(filepath.Join(dir, r.URL.Path)))
		if strings.HasSuffix(r.URL.Path, ".zst") {
			cutOnce.Do(func() { content = content[:len(content)/2] })
		}
		_, _ = w.Write(content)
	}))
	defer server.Close()
	g.Expect(store.Install(t.Context(), server.URL, quietly)).Error().To(MatchError(ContainSubstring("the download stopped")))
	must(store.Install(t.Context(), server.URL, quietly))
	g.Expect(kernelOf(store)).To(Equal("kernel new"))
}

type entry struct {
	tar.Header
	content string
}

func file(name, content string) entry {
	return entry{tar.Header{Name: name, Size: int64(len(content))}, content}
}

// publishHostile gives the archive a manifest that vouches for it.
func publishHostile(t *testing.T, entries ...entry) string {
	dir := installtest.Publish(t, "new")
	var archive bytes.Buffer
	stream := must(zstd.NewWriter(&archive))
	files := tar.NewWriter(stream)
	g := NewWithT(t)
	for _, entry := range entries {
		g.Expect(files.WriteHeader(&entry.Header)).To(Succeed())
		must(io.WriteString(files, entry.content))
	}
	g.Expect(files.Close()).To(Succeed())
	g.Expect(stream.Close()).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, manifest.ArchiveName(runtime.GOARCH)), archive.Bytes(), 0o600)).To(Succeed())

	path := filepath.Join(dir, manifest.Name(runtime.GOARCH))
	m := must(manifest.Read(bytes.NewReader(must(os.ReadFile(path))), runtime.GOARCH))
	m.Archive = must(manifest.Copy(io.Discard, &archive))
	g.Expect(os.WriteFile(path, must(json.Marshal(m)), 0o600)).To(Succeed())
	return dir
}

func TestHostileArchivesLeaveTheOldImageWhole(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	kernel := file("kernel", "kernel new")
	const stranger = "is not a file that the manifest describes"
	for name, test := range map[string]struct {
		entries []entry
		cause   string
	}{
		"a path upwards":   {[]entry{file("../../outside", "x")}, stranger},
		"an absolute path": {[]entry{file(outside, "x")}, stranger},
		"a symbolic link":  {[]entry{{Header: tar.Header{Name: "kernel", Typeflag: tar.TypeSymlink, Linkname: outside}}, kernel}, stranger},
		"a hard link":      {[]entry{{Header: tar.Header{Name: "kernel", Typeflag: tar.TypeLink, Linkname: outside}}}, stranger},
		"a device":         {[]entry{{Header: tar.Header{Name: "kernel", Typeflag: tar.TypeChar}}}, stranger},
		"a file twice":     {[]entry{kernel, kernel}, stranger},
		"a bomb":           {[]entry{file("kernel", strings.Repeat("\x00", 8<<20))}, stranger},
		"other content":    {[]entry{file("kernel", "kernel bad")}, "does not match"},
		"missing files":    {[]entry{kernel}, `lacks ["initrd" "root.erofs"]`},
	} {
		t.Run(name, func(t *testing.T) {
			g, store := NewWithT(t), installtest.Store(t, "old")
			g.Expect(store.Install(t.Context(), publishHostile(t, test.entries...), quietly)).Error().To(MatchError(ContainSubstring(test.cause)))
			g.Expect(kernelOf(store)).To(Equal("kernel old"))
			g.Expect(imagesIn(store)).To(HaveLen(1))
			g.Expect(outside).NotTo(BeAnExistingFile())
			g.Expect(filepath.Join(store.Dir, "../outside")).NotTo(BeAnExistingFile())
		})
	}
}
