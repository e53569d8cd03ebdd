package guest

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// storageFolders are the parts of Chromium's profile that hold what sites have
// stored. Cookies travel over CDP: Chromium writes them only every 30 s.
func storageFolders() []string {
	return []string{"File System", "IndexedDB", "Local Storage", "WebStorage"}
}

// isDisposable reports caches, and files that a database makes anew when it opens.
func isDisposable(name string) bool {
	return slices.Contains([]string{"CacheStorage", "LOCK", "LOG", "LOG.old"}, name) || strings.HasSuffix(name, "-shm")
}

type storedFile struct {
	name     string
	size     int64
	modified time.Time
	// logHeader tells one round of an SQLite write-ahead log from the next.
	logHeader string
}

// isLog reports a file of LevelDB or SQLite that grows at its end. A database
// recovers from any first part of it.
func (f storedFile) isLog() bool {
	return strings.HasSuffix(f.name, ".log") || strings.HasSuffix(f.name, "-wal")
}

type storedFiles []storedFile

func listStorage(dir string) (storedFiles, error) {
	var files storedFiles
	tree := os.DirFS(dir)
	for _, folder := range storageFolders() {
		err := fs.WalkDir(tree, folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil && name == folder && errors.Is(err, fs.ErrNotExist):
				return nil
			case err != nil:
				return err
			case isDisposable(entry.Name()) && entry.IsDir():
				return fs.SkipDir
			case isDisposable(entry.Name()) || !entry.Type().IsRegular():
				return nil
			}
			file, err := describeFile(tree, name, entry)
			files = append(files, file)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func describeFile(tree fs.FS, name string, entry fs.DirEntry) (storedFile, error) {
	info, err := entry.Info()
	if err != nil {
		return storedFile{}, err
	}
	file := storedFile{name: name, size: info.Size(), modified: info.ModTime()}
	if strings.HasSuffix(name, "-wal") {
		const headerSize = 32
		var header strings.Builder
		err = copyStart(&header, tree, name, min(file.size, headerSize))
		file.logHeader = header.String()
	}
	return file, err
}

func copyStart(to io.Writer, tree fs.FS, name string, size int64) error {
	file, err := tree.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = io.CopyN(to, file, size)
	return err
}

func (files storedFiles) stamp() string {
	hash := sha256.New()
	for _, file := range files {
		_, _ = fmt.Fprintf(hash, "%q %d %d\n", file.name, file.size, file.modified.UnixNano())
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// onlyGrewTo reports whether nothing but logs changed. A copy made in between
// is then what a power cut would have left, which the databases survive.
func (files storedFiles) onlyGrewTo(later storedFiles) bool {
	return slices.EqualFunc(files, later, func(a, b storedFile) bool {
		if a.name != b.name || a.logHeader != b.logHeader {
			return false
		}
		return a.isLog() && a.size <= b.size || a.size == b.size && a.modified.Equal(b.modified)
	})
}

var errStorageChanged = errors.New("a site keeps rewriting its storage")

// snapshotStorage copies the storage while Chromium runs, and tries again if
// the copy may be torn. The archive is nil if the stamp is still known.
func snapshotStorage(dir, known string) (archive []byte, stamp string, err error) {
	const attempts, pause = 20, 25 * time.Millisecond
	for range attempts {
		archive, stamp, err = trySnapshot(dir, known)
		if !errors.Is(err, errStorageChanged) && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, io.EOF) {
			return archive, stamp, err
		}
		time.Sleep(pause)
	}
	return nil, "", errStorageChanged
}

func trySnapshot(dir, known string) ([]byte, string, error) {
	files, err := listStorage(dir)
	if err != nil || files.stamp() == known {
		return nil, known, err
	}
	// File times move in ticks of up to 10 ms. A write in the same tick as the
	// listing would not show in the next one, so it must be in the copy.
	time.Sleep(10 * time.Millisecond)
	archive, err := packStorage(os.DirFS(dir), files)
	if err != nil {
		return nil, "", err
	}
	later, err := listStorage(dir)
	if err != nil {
		return nil, "", err
	}
	if !files.onlyGrewTo(later) {
		return nil, "", errStorageChanged
	}
	return archive, files.stamp(), nil
}

func packStorage(tree fs.FS, files storedFiles) ([]byte, error) {
	// The most that tar adds to a file with a long name, and to the whole.
	const overhead = 3 << 10
	size := int64(overhead)
	for _, file := range files {
		size += file.size + overhead
	}
	if size > MaxProfile {
		return nil, fmt.Errorf("sites have stored %d MiB, over the limit of %d MiB", size>>20, MaxProfile>>20)
	}
	archive := bytes.NewBuffer(make([]byte, 0, size))
	packer := tar.NewWriter(archive)
	for _, file := range files {
		if err := packer.WriteHeader(&tar.Header{Name: file.name, Size: file.size, Mode: 0o600}); err != nil {
			return nil, err
		}
		if err := copyStart(packer, tree, file.name, file.size); err != nil {
			return nil, err
		}
	}
	err := packer.Close()
	return archive.Bytes(), err
}

// unpackStorage replaces the storage in dir. An earlier browser made the
// archive and may have been hostile, so it writes to the storage folders alone.
func unpackStorage(dir string, archive io.Reader, owner int) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, folder := range storageFolders() {
		if err := root.RemoveAll(folder); err != nil {
			return err
		}
	}
	for unpacker := tar.NewReader(archive); ; {
		header, err := unpacker.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		folder, _, nested := strings.Cut(header.Name, "/")
		if header.Typeflag != tar.TypeReg || !fs.ValidPath(header.Name) || !nested || !slices.Contains(storageFolders(), folder) {
			return fmt.Errorf("%q is no file of a site's storage", header.Name)
		}
		if err := unpackFile(root, header.Name, unpacker, owner); err != nil {
			return err
		}
	}
}

func unpackFile(root *os.Root, name string, content io.Reader, owner int) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	err = errors.Join(err, file.Close())
	for ; err == nil && name != "."; name = path.Dir(name) {
		err = root.Chown(name, owner, -1)
	}
	return err
}
