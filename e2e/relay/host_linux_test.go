package relay

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"golang.org/x/sys/unix"

	"porthole/e2e/internal/rig"
)

func run(args ...string) string {
	GinkgoHelper()
	return rig.Finish(exec.CommandContext(context.Background(), args[0], args[1:]...)).OK()
}

func write(path, content string) string {
	GinkgoHelper()
	Expect(os.WriteFile(path, []byte(content), 0o700)).To(Succeed())
	return path
}

// sshd runs as an ordinary user, as which it needs no privileges. That user
// exists only in the suite's namespace, and has porthole in ~/tools.
var _ = BeforeSuite(func() {
	dir := GinkgoT().TempDir()
	Expect(os.Symlink(filepath.Dir(rig.Binary("porthole")), filepath.Join(dir, "tools"))).To(Succeed())
	users := fmt.Sprintf("root:*:0:0::%s:/bin/sh\ndev:*:1000:1000::%[1]s:/bin/sh\n", dir)
	run("mount", "--bind", write(filepath.Join(dir, "passwd"), users), "/etc/passwd")
})

// remoteHost has a network of its own, so that its localhost is nobody else's.
// The only way in is a real sshd, which the suite starts for each connection to
// a loopback port, as inetd does.
type remoteHost struct {
	*rig.Home
	name    string
	network *os.File

	mu          sync.Mutex
	down        bool
	connections []*net.TCPConn
}

// laptop is the computer with the browser. Its ssh reads a configuration of its own.
type laptop struct {
	*rig.Home
	sshDir string
}

func newLaptop() *laptop {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	ssh, err := exec.LookPath("ssh")
	Expect(err).NotTo(HaveOccurred(), "run ci/setup test")
	// ssh finds ~ in the user database, not in $HOME.
	write(filepath.Join(dir, "ssh"), fmt.Sprintf("#!/bin/sh\nexec %s -F %s/config \"$@\"\n", ssh, dir))
	write(filepath.Join(dir, "config"), fmt.Sprintf(`Include %s/*.host
		User dev
		HostName 127.0.0.1
		BatchMode yes
		IdentityFile %[1]s/key
		UserKnownHostsFile %[1]s/known_hosts
		StrictHostKeyChecking accept-new
		Port 1
		# The relay must not act on these.
		LocalForward 18080 127.0.0.1:1
		RemoteForward 18081 127.0.0.1:1
		SessionType none
		StdinNull yes
		ForkAfterAuthentication yes
	`, dir))
	run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, "key"))
	return &laptop{Home: rig.NewHome("PATH=" + dir + ":" + os.Getenv("PATH")), sshDir: dir}
}

func (l *laptop) addHost(name string) *remoteHost {
	GinkgoHelper()
	host := &remoteHost{Home: rig.NewHome(), name: name}
	host.network = newNetwork()
	host.inside(func() { run("ip", "link", "set", "lo", "up") })

	key := filepath.Join(host.Root, "host_key")
	run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
	config := write(filepath.Join(host.Root, "sshd_config"), fmt.Sprintf(`HostKey %s
		AuthorizedKeysFile %s/key.pub
		StrictModes no
		UsePAM no
		SetEnv PORTHOLE_HOME=%s PORTHOLE_DRIVER=sandbox PATH=%s:/usr/bin:/bin
	`, key, l.sshDir, host.Dir, filepath.Dir(rig.Binary("porthole"))))

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(listener.Close)
	DeferCleanup(host.unplug)
	write(filepath.Join(l.sshDir, name+".host"), fmt.Sprintf("Host %s\nPort %d\n", name, listener.Addr().(*net.TCPAddr).Port))
	go func() {
		for conn, err := listener.AcceptTCP(); err == nil; conn, err = listener.AcceptTCP() {
			go host.serveSSH(conn, config)
		}
	}()
	return host
}

func (h *remoteHost) serveSSH(conn *net.TCPConn, config string) {
	defer conn.Close()
	h.mu.Lock()
	down := h.down
	h.connections = append(h.connections, conn)
	h.mu.Unlock()
	socket, err := conn.File()
	if down || err != nil {
		_ = socket.Close()
		return
	}
	defer socket.Close()
	sshd := exec.Command("nsenter", h.networkFlag(), "unshare", "--map-user=1000", "--map-group=1000", "/usr/sbin/sshd", "-i", "-e", "-f", config)
	sshd.Stdin, sshd.Stdout, sshd.Stderr = socket, socket, GinkgoWriter
	_ = sshd.Run()
}

func (h *remoteHost) networkFlag() string {
	return fmt.Sprintf("--net=/proc/%d/fd/%d", os.Getpid(), h.network.Fd())
}

// unplug cuts every connection, and lets no new one in until plugIn.
func (h *remoteHost) unplug() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.down = true
	for _, conn := range h.connections {
		_, _ = conn.CloseRead(), conn.CloseWrite()
	}
}

func (h *remoteHost) plugIn() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.down = false
}

const ownNetwork = "/proc/thread-self/ns/net"

// switchNetwork runs do on a thread that enter has moved to another network.
func switchNetwork(enter func() error, do func()) {
	GinkgoHelper()
	runtime.LockOSThread()
	home, err := os.Open(ownNetwork)
	Expect(err).NotTo(HaveOccurred())
	defer home.Close()
	Expect(enter()).To(Succeed())
	defer func() {
		Expect(unix.Setns(int(home.Fd()), unix.CLONE_NEWNET)).To(Succeed())
		runtime.UnlockOSThread()
	}()
	do()
}

func newNetwork() (network *os.File) {
	GinkgoHelper()
	var err error
	switchNetwork(func() error { return unix.Unshare(unix.CLONE_NEWNET) }, func() { network, err = os.Open(ownNetwork) })
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(network.Close)
	return network
}

// inside makes the sockets and processes that do starts belong to the host.
func (h *remoteHost) inside(do func()) {
	GinkgoHelper()
	switchNetwork(func() error { return unix.Setns(int(h.network.Fd()), unix.CLONE_NEWNET) }, do)
}

func (h *remoteHost) serve(routes rig.Routes) (site *rig.Site) {
	GinkgoHelper()
	h.inside(func() { site = rig.Serve(routes) })
	return site
}

func (h *remoteHost) agentIn(project *rig.Workspace) (agent *rig.Agent) {
	GinkgoHelper()
	h.inside(func() { agent = project.Agent() })
	return agent
}

// tokenClient makes requests with a token, from the host's own network.
type tokenClient struct {
	host  *remoteHost
	token string
}

func (c tokenClient) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+c.token)
	dial := func(_ context.Context, network, address string) (conn net.Conn, err error) {
		c.host.inside(func() { conn, err = net.Dial(network, address) })
		return conn, err
	}
	return (&http.Transport{DisableKeepAlives: true, DialContext: dial}).RoundTrip(request)
}

func listeningPorts() []string {
	GinkgoHelper()
	return strings.FieldsFunc(run("ss", "--no-header", "--listening", "--tcp", "--numeric"), func(r rune) bool { return r == '\n' })
}

const connected = "now drive this computer's browser"

// relayTo starts `porthole relay` in a process group of its own, as a shell would.
func (l *laptop) relayTo(host *remoteHost, flags ...string) *gexec.Session {
	GinkgoHelper()
	cmd := l.Command(context.Background(), append([]string{"relay", host.name}, flags...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	relay, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { Eventually(relay.Terminate()).Should(gexec.Exit()) })
	Eventually(relay).Should(gbytes.Say(connected))
	return relay
}

func pressControlC(session *gexec.Session) {
	GinkgoHelper()
	Expect(syscall.Kill(-session.Command.Process.Pid, syscall.SIGINT)).To(Succeed())
}
