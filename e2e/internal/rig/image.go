package rig

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"runtime"

	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// The two files of a published image.
const (
	ManifestName = "porthole-image-" + runtime.GOARCH + ".json"
	ArchiveName  = "porthole-image-" + runtime.GOARCH + ".tar.zst"
)

// Sum is how a manifest identifies a file.
type Sum struct {
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

// SumOf returns the sum of a file's content.
func SumOf(content []byte) Sum { return Sum{len(content), fmt.Sprintf("%x", sha256.Sum256(content))} }

// StandInImage returns a folder with an image that installs, but that no machine could boot.
func StandInImage() *Workspace {
	GinkgoHelper()
	var plain bytes.Buffer
	entries, content, files := tar.NewWriter(&plain), []byte("a stand-in"), map[string]Sum{}
	for _, name := range []string{"kernel", "initrd", "root.erofs"} {
		Expect(entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))})).To(Succeed())
		Expect(entries.Write(content)).Error().NotTo(HaveOccurred())
		files[name] = SumOf(content)
	}
	Expect(entries.Close()).To(Succeed())
	archive := zstd.EncodeTo(nil, plain.Bytes())
	manifest, err := json.Marshal(map[string]any{"format": 1, "arch": runtime.GOARCH, "archive": SumOf(archive), "files": files})
	Expect(err).NotTo(HaveOccurred())
	folder := &Workspace{Dir: GinkgoT().TempDir()}
	folder.Write(ArchiveName, string(archive))
	folder.Write(ManifestName, string(manifest))
	return folder
}
