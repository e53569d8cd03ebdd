package vm_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

func read(elements ...string) []byte {
	GinkgoHelper()
	content, err := os.ReadFile(filepath.Join(elements...))
	Expect(err).NotTo(HaveOccurred())
	return content
}

type installed struct {
	Dir      string
	Archive  rig.Sum
	Files    map[string]rig.Sum
	Versions map[string]string
}

func imageOf(home *rig.Home) (image installed) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(home.Run("image", "status", "--json").OK()), &image)).To(Succeed())
	return image
}

var _ = Describe("Installing the image", Ordered, ContinueOnFailure, func() {
	var (
		archive []byte
		home    *rig.Home
		server  *rig.Site
	)
	BeforeAll(func() { archive = read(builtImage(), rig.ArchiveName) })
	BeforeEach(func() {
		home = rig.NewHome()
		server = rig.Serve(rig.Routes{"/" + rig.ManifestName: http.FileServer(http.Dir(builtImage()))})
	})
	serveArchive := func(handler http.HandlerFunc) { server.Handle("/"+rig.ArchiveName, handler) }
	honestly := http.FileServer(http.Dir(builtImage())).ServeHTTP
	installOld := func() { home.Run("image", "install", rig.StandInImage().Dir).OK() }
	expectFailure := func(result rig.Result, cause string) {
		GinkgoHelper()
		Expect(result.Code).To(Equal(1))
		Expect(result.Stderr).To(ContainSubstring(cause))
		Expect(read(imageOf(home).Dir, "root.erofs")).To(BeEquivalentTo("a stand-in"), "the old image is whole")
	}

	It("continues a download that the server cut halfway", func() {
		installOld()
		half := len(archive) / 2
		serveArchive(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(archive)))
			_, _ = w.Write(archive[:half])
		})
		expectFailure(home.Run("image", "install", server.URL("/")), fmt.Sprintf("stopped after %d of %d bytes", half, len(archive)))

		serveArchive(func(w http.ResponseWriter, r *http.Request) {
			server.Tell(r.Header.Get("Range"))
			honestly(w, r)
		})
		result := home.Run("image", "install", server.URL("/"))
		Expect(result.OK()).To(ContainSubstring(rig.SumOf(archive).SHA256))
		Expect(result.Stderr).To(Equal("Downloading\nVerifying\nUnpacking\n"))
		Expect(server.Told()).To(Equal([]string{fmt.Sprintf("bytes=%d-", half)}))

		image := imageOf(home)
		Expect(image.Archive.Size).To(BeNumerically("<=", 500_000_000))
		Expect(image.Versions).To(HaveKeyWithValue("chromium", MatchRegexp(`^\d+\.`)))
		Expect(rig.SumOf(read(image.Dir, "kernel"))).To(Equal(image.Files["kernel"]))
		Expect(filepath.Glob(filepath.Join(home.Dir, "image", "*-*"))).To(ConsistOf(image.Dir), "no download and no old image is left")
	})

	It("refuses an archive with one wrong byte, and does not keep it", func() {
		installOld()
		serveArchive(func(w http.ResponseWriter, _ *http.Request) {
			at := len(archive) / 3
			_, _ = io.Copy(w, io.MultiReader(bytes.NewReader(archive[:at]), bytes.NewReader([]byte{^archive[at]}), bytes.NewReader(archive[at+1:])))
		})
		expectFailure(home.Run("image", "install", server.URL("/")), "archive is corrupt")

		serveArchive(honestly)
		home.Run("settings", "set", "image_source", server.URL("/")).OK()
		home.Run("image", "install").OK()
		Expect(imageOf(home).Archive.Size).To(Equal(len(archive)))
	})

	It("says that the disk is full, while downloading or while unpacking", func() {
		store := filepath.Join(home.Dir, "image")
		Expect(os.MkdirAll(store, 0o700)).To(Succeed())
		Expect(syscall.Mount("small", store, "tmpfs", 0, "size=20m")).To(Succeed())
		DeferCleanup(syscall.Unmount, store, 0)
		installOld()
		serveArchive(honestly)
		for _, source := range []string{builtImage(), server.URL("/")} {
			expectFailure(home.Run("image", "install", source), "the disk that holds "+store+" is full")
		}
	})

	It("downloads nothing unasked, and a tool call says how to install it", func() {
		home = rig.NewHome("PORTHOLE_DRIVER=qemu-tcg")
		home.Run("settings", "set", "image_source", server.URL("/")).OK()
		Expect(home.Workspace().Agent().Fails("browser_navigate", rig.Args{"url": "about:blank"})).To(ContainSubstring("porthole image install"))
		Expect(server.Requests()).To(BeEmpty())

		status := home.Run("image", "status", "--json")
		Expect(status.Code).To(Equal(1))
		Expect(status.Stdout).To(MatchJSON(`{"installed": false}`))
	})
})
