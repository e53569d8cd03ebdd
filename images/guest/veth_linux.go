package guest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// plugVeth gives the sandbox a network card, and returns a packet socket on
// the other end of its cable. Unlike a tap, a veth pair needs no device file,
// which containers often withhold.
func plugVeth(role Role) (int, error) {
	const card, cable = "eth0", "cable"
	attributes := netlink.NewLinkAttrs()
	attributes.Name, attributes.MTU = card, MaxMTU
	attributes.NumTxQueues, attributes.NumRxQueues = 1, 1
	if err := netlink.LinkAdd(&netlink.Veth{LinkAttrs: attributes, PeerName: cable, PeerTxQLen: -1}); err != nil {
		return 0, fmt.Errorf("make a veth pair (if the kernel lacks it, run: sudo modprobe veth): %w", err)
	}
	far, err := netlink.LinkByName(cable)
	if err != nil {
		return 0, err
	}
	socket, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, fmt.Errorf("open a packet socket: %w", err)
	}
	everyProtocol := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_ALL))
	return socket, errors.Join(
		disableChecksumOffload(socket, card),
		// Otherwise this end, too, would answer for the card's address.
		netlink.LinkSetARPOff(far),
		setUpWithoutIPv6(far),
		joinLAN(card, role),
		unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUF, 8<<20),
		unix.Bind(socket, &unix.SockaddrLinklayer{Protocol: everyProtocol, Ifindex: far.Attrs().Index}),
	)
}

// disableChecksumOffload makes the card send finished frames. A veth leaves
// checksums and segmenting to hardware that is not there.
func disableChecksumOffload(socket int, card string) error {
	value := struct{ command, enabled uint32 }{command: unix.ETHTOOL_STXCSUM}
	request := struct {
		name [unix.IFNAMSIZ]byte
		data unsafe.Pointer
		_    [16]byte
	}{data: unsafe.Pointer(&value)}
	copy(request.name[:], card)
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(socket), unix.SIOCETHTOOL, uintptr(unsafe.Pointer(&request)))
	runtime.KeepAlive(&value)
	if errno != 0 {
		return fmt.Errorf("turn off checksum offload: %w", errno)
	}
	return nil
}
