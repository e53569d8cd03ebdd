package build

import (
	"strings"
	"testing"
)

func TestSourcesFollowTheConfiguredMirror(t *testing.T) {
	sources := sourcesFrom("Debian http://mirror.test/debian/\nDebian Backports http://other.test/\n")
	want := []string{"] http://mirror.test/debian/ trixie main", "] http://deb.debian.org/debian-security trixie-security main"}
	if len(sources) != 2 || !strings.HasSuffix(sources[0], want[0]) || !strings.HasSuffix(sources[1], want[1]) {
		t.Errorf("got %q", sources)
	}
}
