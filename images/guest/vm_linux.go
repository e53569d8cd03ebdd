package guest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/mdlayher/vsock"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// runVM is the first process of a VM, on the image's root file system. When it ends, so does the VM.
func runVM(args []string) error {
	// The kernel passes on its own command line's unknown settings, which no other parent does.
	if len(args) != 1 || os.Getpid() != 1 || os.Getenv("porthole_link") != args[0] {
		return errors.New("only a VM driver starts this mode")
	}
	if err := serveVM(args[0]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", ExecutableName, err)
	}
	return unix.Reboot(unix.LINUX_REBOOT_CMD_POWER_OFF)
}

func serveVM(linkKind string) error {
	if err := mountSystem(); err != nil {
		return err
	}
	link, err := openLink(linkKind)
	if err != nil {
		return fmt.Errorf("open the link: %w", err)
	}
	var setup VMSetup
	if err := errors.Join(writeMessage(link, reply{}), readMessage(link, maxRequest, &setup)); err != nil {
		return err
	}
	if err := setup.apply(); err != nil {
		return err
	}
	if err := writeMessage(link, reply{}); err != nil {
		return err
	}
	if setup.Role == Browser {
		reschedule(thisProcess, unix.SCHED_BATCH)
	}
	return serve(link, platform{
		role:     setup.Role,
		chromium: "/usr/lib/chromium/chromium",
		owner:    UserID,
		asUser: func() *syscall.SysProcAttr {
			return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: UserID, Gid: UserID}}
		},
		setClock: func(now time.Time) error {
			return unix.ClockSettime(unix.CLOCK_REALTIME, new(unix.NsecToTimespec(now.UnixNano())))
		},
		// With the loopback transport alone, a connection to the host's address arrives here.
		listenTools: func() (net.Listener, error) { return vsock.ListenContextID(unix.VMADDR_CID_ANY, ToolsPort, nil) },
	})
}

func (s VMSetup) apply() error {
	card, err := netlink.LinkByName("eth0")
	if err != nil {
		return fmt.Errorf("find the network card: %w", err)
	}
	return errors.Join(
		unix.Sethostname([]byte(s.Role)),
		writeSystemFiles(s.Role),
		netlink.LinkSetMTU(card, MaxMTU),
		joinLAN(card.Attrs().Name, s.Role),
		raiseLimits(),
		mountShares(s.Mounts),
	)
}

// raiseLimits does for Chromium and for dev servers what a distribution's init would.
func raiseLimits() error {
	return errors.Join(
		syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 1 << 16, Max: 1 << 19}),
		os.WriteFile("/proc/sys/fs/inotify/max_user_watches", []byte("524288"), 0),
		os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0),
	)
}

// openLink keeps trying for a while: the kernel names serial ports in the background, and the
// host listens on vsock only once the VM runs.
func openLink(kind string) (link io.ReadWriteCloser, err error) {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if kind == VsockLink {
			link, err = vsock.Dial(vsock.Host, LinkPort, nil)
		} else {
			link, err = openSerialPort(LinkPortName)
		}
		if err == nil {
			break
		}
	}
	return link, err
}

func openSerialPort(name string) (*os.File, error) {
	const class = "/sys/class/virtio-ports/"
	ports, err := os.ReadDir(class)
	for _, port := range ports {
		if named, _ := os.ReadFile(class + port.Name() + "/name"); string(named) == name+"\n" {
			return os.OpenFile("/dev/"+port.Name(), os.O_RDWR|syscall.O_NONBLOCK, 0)
		}
	}
	return nil, errors.Join(fmt.Errorf("no serial port is named %s", name), err)
}
