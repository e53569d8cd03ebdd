//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

	"porthole/e2e/internal/proc"
	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

// lab owns the site, the scratch folder and every process of a measurement.
type lab struct {
	rounds   int
	chromium string
	scratch  string
	site     *site
	server   *httptest.Server
}

func newLab(rounds int) *lab {
	// Servers that turn into daemons stay our descendants, so they are counted and ended.
	must(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		chromium = got(exec.LookPath("google-chrome"))
	}
	site := newSite()
	return &lab{rounds: rounds, chromium: chromium, scratch: got(os.MkdirTemp("", "pb")), site: site, server: httptest.NewServer(site)}
}

func (l *lab) describe() string {
	processor := regexp.MustCompile(`model name\s*: (.*)|$`).FindSubmatch(got(os.ReadFile("/proc/cpuinfo")))[1]
	browser, _, _ := strings.Cut(output(exec.Command(l.chromium, "--version")), " built")
	return fmt.Sprintf("%d cores (%s), %s, %s, the sandbox driver, %d rounds.",
		runtime.NumCPU(), processor, strings.TrimSpace(browser), runtime.Version(), l.rounds)
}

func (l *lab) url(path string) string {
	return strings.Replace(l.server.URL, "127.0.0.1", "localhost", 1) + path
}

func (l *lab) processes() []int { return proc.Descendants(os.Getpid()) }

// reset ends every process that the last measurement started.
func (l *lab) reset() {
	await("the processes to end", func() bool {
		started := l.processes()
		for _, pid := range started {
			_ = unix.Kill(pid, unix.SIGKILL) // it may have ended by itself
			_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil)
		}
		return len(started) == 0
	})
}

func (l *lab) close() {
	l.reset()
	must(os.RemoveAll(l.scratch))
}

// home is one user's state, with a working folder.
type home struct {
	dir string
	env []string
}

func (l *lab) newHome() home {
	root := got(os.MkdirTemp(l.scratch, ""))
	return home{dir: root, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + root, "TMPDIR=" + root,
		"PORTHOLE_HOME=" + filepath.Join(root, "state"), "PORTHOLE_DRIVER=sandbox",
	}}.newWorkspace()
}

// newWorkspace returns the same user in another folder.
func (h home) newWorkspace() home {
	h.dir = got(os.MkdirTemp(filepath.Dir(h.dir), "project"))
	return h
}

// write makes a file of the working folder, which may be a program, and returns its path.
func (h home) write(name, content string) string {
	path := filepath.Join(h.dir, name)
	must(os.WriteFile(path, []byte(content), 0o700))
	return path
}

func (h home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = h.dir, h.env
	return cmd
}

func (h home) porthole(args ...string) *exec.Cmd { return h.command(rig.Path("bin/porthole"), args...) }

func (h home) status() api.Status {
	var status api.Status
	must(json.Unmarshal([]byte(output(h.porthole("status", "--json"))), &status))
	return status
}

func output(cmd *exec.Cmd) string {
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		panic(fmt.Sprintf("%s: %v: %s", cmd, err, printed))
	}
	return string(printed)
}

func awaitListener(address string) {
	await(address, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
}

func npmFile(path string) string { return rig.Path("e2e/bench/node_modules", path) }
