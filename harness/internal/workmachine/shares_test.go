package workmachine

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestNoFolderThatOverlapsTheStateIsShared(t *testing.T) {
	g, root := NewWithT(t), t.TempDir()
	project, state := filepath.Join(root, "project"), filepath.Join(root, "state")
	g.Expect(os.MkdirAll(filepath.Join(project, "inner"), 0o700)).To(Succeed())
	g.Expect(os.MkdirAll(filepath.Join(state, "keys"), 0o700)).To(Succeed())
	g.Expect(os.Symlink(filepath.Join(project, "inner"), filepath.Join(root, "link-in"))).To(Succeed())
	g.Expect(os.Symlink(state, filepath.Join(project, "link-out"))).To(Succeed())

	g.Expect(checkShareable(project, []string{state, project + "-not-yet"})).To(Succeed())
	for _, overlap := range [][2]string{
		{root, state},
		{state, state},
		{filepath.Join(state, "keys"), state},
		{project, filepath.Join(project, "not", "yet")},
		{project, filepath.Join(root, "link-in")},
		{project, filepath.Join(project, "link-out")},
	} {
		g.Expect(checkShareable(overlap[0], overlap[1:])).To(MatchError(ContainSubstring("own state")), "%v", overlap)
	}
	g.Expect(checkShareable("/home", nil)).To(MatchError(ContainSubstring("would hide")))
}
