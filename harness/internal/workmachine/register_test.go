package workmachine

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestRegisteringKeepsWhatTheUserWrote(t *testing.T) {
	const unchanged = "unchanged"
	for name, test := range map[string]struct {
		file, content string
		keeps         string
		fails         bool
	}{
		"other keys":          {".claude.json", `{"id": 12345678901234567890, "mcpServers": {"db": {}}}`, "12345678901234567890", false},
		"other servers":       {".claude.json", `{"mcpServers": {"db": {}}}`, `"db"`, false},
		"a BOM and CRLF":      {".gemini/settings.json", "\ufeff{\r\n\"theme\": \"dark\"\r\n}\r\n", "dark", false},
		"null":                {".gemini/settings.json", `{"mcpServers": null}`, "mcpServers", false},
		"their own entry":     {".claude.json", `{"mcpServers":{"browser":{"command":"mine"}}}`, unchanged, false},
		"comments in JSON":    {".gemini/settings.json", "// mine\n{}", unchanged, true},
		"comments in TOML":    {".codex/config.toml", "# mine\r\n[mcp_servers.db]\r\ncommand = 'db'", "# mine", false},
		"their own TOML":      {".codex/config.toml", "[mcp_servers.browser]\nenabled = false", unchanged, false},
		"TOML that is broken": {".codex/config.toml", "model = ", unchanged, true},
	} {
		t.Run(name, func(t *testing.T) {
			g, home := NewWithT(t), t.TempDir()
			path := filepath.Join(home, test.file)
			g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
			g.Expect(os.WriteFile(path, []byte(test.content), 0o600)).To(Succeed())
			g.Expect(register(home) != nil).To(Equal(test.fails))
			once, _ := os.ReadFile(path)
			if test.keeps == unchanged {
				g.Expect(string(once)).To(Equal(test.content))
			} else {
				g.Expect(string(once)).To(And(ContainSubstring(test.keeps), ContainSubstring(shimPath)))
			}
			_ = register(home)
			g.Expect(os.ReadFile(path)).To(Equal(once))
		})
	}
}

func TestRegisteringFollowsNoLinkOutOfTheHome(t *testing.T) {
	g, home, outside := NewWithT(t), t.TempDir(), t.TempDir()
	g.Expect(os.Symlink(outside, filepath.Join(home, ".codex"))).To(Succeed())
	g.Expect(os.Symlink(filepath.Join(outside, "file"), filepath.Join(home, ".claude.json"))).To(Succeed())
	g.Expect(register(home)).NotTo(Succeed())
	g.Expect(os.ReadDir(outside)).To(BeEmpty())
	g.Expect(filepath.Join(home, ".gemini/settings.json")).To(BeARegularFile())
}
