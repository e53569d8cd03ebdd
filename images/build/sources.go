package build

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// aptSources uses the Debian mirrors that this computer is set up with. Where apt names none, as on
// Ubuntu, Debian's default serves.
func aptSources(ctx context.Context) []string {
	configured, _ := exec.CommandContext(ctx, "apt-get", "indextargets", "--format", "$(LABEL) $(REPO_URI)", "Origin: Debian").Output()
	return sourcesFrom(string(configured))
}

// sourcesFrom always includes the security archive, because that is where Chromium is kept current.
func sourcesFrom(labelledMirrors string) []string {
	mirrors := map[string]string{
		"Debian":          "http://deb.debian.org/debian",
		"Debian-Security": "http://deb.debian.org/debian-security",
	}
	for line := range strings.Lines(labelledMirrors) {
		if fields := strings.Fields(line); len(fields) == 2 {
			mirrors[fields[0]] = fields[1]
		}
	}
	source := func(label, suite string) string {
		return fmt.Sprintf("deb [signed-by=%s] %s %s main", keyring, mirrors[label], suite)
	}
	return []string{source("Debian", release), source("Debian-Security", release+"-security")}
}
