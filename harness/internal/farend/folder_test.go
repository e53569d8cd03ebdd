package farend

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	. "github.com/onsi/gomega"
)

// newFolder makes a project, reached through a link, beside a folder that is none of its business.
func newFolder(t *testing.T) (folder Folder, top string) {
	g, top := NewWithT(t), t.TempDir()
	for _, name := range []string{"outside/secret", "project/a.txt", "project/.git/config", "project/lib/.git", "project/state/key"} {
		g.Expect(os.MkdirAll(filepath.Join(top, filepath.Dir(name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(top, name), []byte(name), 0o700)).To(Succeed())
	}
	for link, target := range map[string]string{
		"alias":            "project",
		"project/out":      "../outside",
		"project/out-file": top + "/outside/secret",
		"project/dangling": "../outside/new",
		"project/loop":     "loop",
		"project/to-git":   ".git",
		"project/to-hooks": ".git/hooks",
		"project/to-state": "state",
		"project/same":     top + "/project/a.txt",
	} {
		g.Expect(os.Symlink(target, filepath.Join(top, link))).To(Succeed())
	}
	g.Expect(syscall.Mkfifo(top+"/project/fifo", 0o600)).To(Succeed())
	return Folder{Dir: top + "/alias", Private: []string{top + "/alias/state"}}, top
}

func everyFile(top string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
		var content []byte
		if entry.Type().IsRegular() {
			content, _ = os.ReadFile(path)
		}
		files[path] = string(content)
		return nil
	})
	return files
}

func TestPathsAreConfined(t *testing.T) {
	g := NewWithT(t)
	folder, top := newFolder(t)
	before := everyFile(top)
	for path, why := range map[string]string{
		"../outside/secret":     "outside the workspace",
		top + "/outside/secret": "outside the workspace",
		top + "/project2/a":     "outside the workspace",
		"out/secret":            "outside the workspace",
		"out/new/file":          "outside the workspace",
		"out-file":              "outside the workspace",
		"~/file":                "outside the workspace",
		".git/config":           "inside .git",
		".GIT/hooks/pre-commit": "inside .git",
		"x/../.git/config":      "inside .git",
		"lib/.git":              "inside .git",
		"to-git/config":         "inside .git",
		"state/key":             "own state",
		"to-state/new":          "own state",
		"fifo":                  "regular file",
		"lib":                   "regular file",
		".":                     "regular file",
		"":                      "empty",
		"dangling":              "outside the workspace",
		"to-hooks/pre-commit":   "inside .git",
		"to-hooks/deeper/file":  "inside .git",
		"loop/file":             "outside the workspace",
	} {
		_, err := folder.Open(t.Context(), path)
		g.Expect(err).To(MatchError(ContainSubstring(why)), "open %s", path)
		g.Expect(folder.Create(t.Context(), path, true, strings.NewReader("x"))).To(MatchError(ContainSubstring(why)), "create %s", path)
	}
	g.Expect(everyFile(top)).To(Equal(before))
}

func TestEverySpellingOfAFileInsideWorks(t *testing.T) {
	g := NewWithT(t)
	folder, top := newFolder(t)
	for _, path := range []string{"a.txt", "./lib/../a.txt", "same", top + "/project/a.txt", top + "/alias/a.txt"} {
		file, err := folder.Open(t.Context(), path)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(io.ReadAll(file)).To(BeEquivalentTo("project/a.txt"))
		g.Expect(file.Close()).To(Succeed())
	}
	for _, path := range []string{"new/deep/é 1.png", ".gitignore", ".github/x", "state2/x"} {
		g.Expect(folder.Create(t.Context(), path, false, strings.NewReader("new"))).To(Succeed())
		g.Expect(os.ReadFile(top + "/project/" + path)).To(BeEquivalentTo("new"))
	}
}

func TestCreateIsWholeOrNothing(t *testing.T) {
	g := NewWithT(t)
	folder, top := newFolder(t)
	before := everyFile(top)
	cut := errors.New("cut short")
	g.Expect(folder.Create(t.Context(), "a.txt", false, iotest.ErrReader(cut))).To(MatchError(fs.ErrExist))
	g.Expect(folder.Create(t.Context(), "a.txt", true, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(cut)))).To(MatchError(cut))
	g.Expect(folder.Create(t.Context(), "b.txt", false, iotest.ErrReader(cut))).To(MatchError(cut))
	g.Expect(everyFile(top)).To(Equal(before))

	g.Expect(folder.Create(t.Context(), "a.txt", true, strings.NewReader("new"))).To(Succeed())
	g.Expect(os.ReadFile(top + "/project/a.txt")).To(BeEquivalentTo("new"))
	g.Expect(os.Stat(top + "/project/a.txt")).To(HaveField("Mode()", fs.FileMode(0o700)))
}
