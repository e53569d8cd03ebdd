package guest

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"
)

func folderWith(t *testing.T, files map[string]string) string {
	tree, dir := fstest.MapFS{}, t.TempDir()
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	NewWithT(t).Expect(os.CopyFS(dir, tree)).To(Succeed())
	return dir
}

func contentOf(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	NewWithT(t).Expect(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	})).To(Succeed())
	return files
}

func TestStorageTravelsWithoutCaches(t *testing.T) {
	g := NewWithT(t)
	from := folderWith(t, map[string]string{
		"Local Storage/leveldb/000003.log": "token",
		"Local Storage/leveldb/LOCK":       "",
		"IndexedDB/site/db-wal":            "rows",
		"WebStorage/1/CacheStorage/index":  "cached",
		"Cache/data":                       "cached",
	})
	archive, stamp, err := snapshotStorage(from, "")
	g.Expect(err).NotTo(HaveOccurred())

	to := folderWith(t, map[string]string{"Local Storage/leveldb/000009.log": "stale", "Preferences": "{}"})
	g.Expect(unpackStorage(to, bytes.NewReader(archive), os.Getuid())).To(Succeed())
	g.Expect(contentOf(t, to)).To(Equal(map[string]string{
		"Local Storage/leveldb/000003.log": "token", "IndexedDB/site/db-wal": "rows", "Preferences": "{}",
	}))

	g.Expect(os.WriteFile(filepath.Join(from, "Cache/data"), []byte("more"), 0o600)).To(Succeed())
	archive, _, err = snapshotStorage(from, stamp)
	g.Expect(archive, err).To(BeNil())
	g.Expect(os.WriteFile(filepath.Join(from, "IndexedDB/site/db-wal"), []byte("ROWS"), 0o600)).To(Succeed())
	archive, _, err = snapshotStorage(from, stamp)
	g.Expect(string(archive), err).To(ContainSubstring("ROWS"))
}

func TestOnlyLogsMayGrowDuringACopy(t *testing.T) {
	before := storedFiles{{name: "db", size: 8}, {name: "db-wal", size: 8, logHeader: "first"}, {name: "3.log", size: 8}}
	for name, c := range map[string]struct {
		change func(storedFiles)
		whole  bool
	}{
		"logs grow":           {func(f storedFiles) { f[1].size++; f[2].size++ }, true},
		"a checkpoint":        {func(f storedFiles) { f[0].modified = time.Unix(1, 0) }, false},
		"the log starts over": {func(f storedFiles) { f[1].logHeader = "second" }, false},
		"a log is cut":        {func(f storedFiles) { f[2].size-- }, false},
		"a compaction":        {func(f storedFiles) { f[2].name = "4.log" }, false},
	} {
		later := slices.Clone(before)
		c.change(later)
		NewWithT(t).Expect(before.onlyGrewTo(later)).To(Equal(c.whole), name)
	}
}

func TestOversizedStorageIsRefusedUnread(t *testing.T) {
	_, err := packStorage(fstest.MapFS{}, storedFiles{{name: "IndexedDB/huge", size: MaxProfile}})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("over the limit of 256 MiB")))
}

func TestHostileArchiveWritesNothing(t *testing.T) {
	for _, header := range []tar.Header{
		{Name: "Preferences"},
		{Name: "IndexedDB"},
		{Name: "IndexedDB/../Preferences"},
		{Name: "/IndexedDB/x"},
		{Name: "IndexedDB/link", Typeflag: tar.TypeSymlink, Linkname: ".."},
	} {
		g, dir := NewWithT(t), t.TempDir()
		var archive bytes.Buffer
		g.Expect(tar.NewWriter(&archive).WriteHeader(&header)).To(Succeed())
		g.Expect(unpackStorage(dir, &archive, os.Getuid())).To(MatchError(ContainSubstring("no file of a site's storage")))
		g.Expect(os.ReadDir(dir)).To(BeEmpty())
	}
}
