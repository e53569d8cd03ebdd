package relay

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"

	"porthole/harness/internal/farend"
)

// remoteFarEnd reaches a remote host over whichever link it has at the moment,
// so that a forwarded port outlasts a cut connection and the agent that named it.
type remoteFarEnd struct {
	local     *Local
	host      string
	agent     string // whose folder the files are in; empty for the host itself
	inMachine bool
}

func (f remoteFarEnd) lease() *lease {
	if held := f.local.activeLease(); held != nil && held.Host == f.host {
		return held
	}
	return nil
}

func (f remoteFarEnd) link() (*link, error) {
	if held := f.lease(); held != nil {
		if link := held.link.Load(); link != nil && !link.isCut() {
			return link, nil
		}
	}
	return nil, fmt.Errorf("%s is not connected: see that `porthole relay %[1]s` runs", f.host)
}

func (f remoteFarEnd) Addresses() []netip.Addr {
	if held := f.lease(); held != nil {
		if addresses := held.addresses.Load(); addresses != nil {
			return *addresses
		}
	}
	return nil
}

func (f remoteFarEnd) Dial(ctx context.Context, port int) (net.Conn, error) {
	link, err := f.link()
	if err != nil {
		return nil, err
	}
	query := url.Values{"port": {strconv.Itoa(port)}}
	if f.inMachine {
		query.Set("agent", f.agent)
	}
	return link.openStream(ctx, routeDial+"?"+query.Encode())
}

func (f remoteFarEnd) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	link, err := f.link()
	if err != nil {
		return nil, err
	}
	return link.send(ctx, http.MethodGet, f.fileRoute(path), nil, nil)
}

func (f remoteFarEnd) Create(ctx context.Context, path string, overwrite bool, content io.Reader) error {
	link, err := f.link()
	if err != nil {
		return err
	}
	var header http.Header
	if !overwrite {
		header = http.Header{"If-None-Match": {"*"}, "Expect": {"100-continue"}}
	}
	reply, err := link.send(ctx, http.MethodPut, f.fileRoute(path), io.NopCloser(content), header)
	if err != nil {
		return err
	}
	return reply.Close()
}

func (f remoteFarEnd) fileRoute(path string) string {
	return routeFile + "?" + url.Values{"agent": {f.agent}, "path": {path}}.Encode()
}

func (f remoteFarEnd) Terminal(ctx context.Context, size farend.Size) (farend.Terminal, error) {
	link, err := f.link()
	if err != nil {
		return nil, err
	}
	terminal := remoteTerminal{link: link, id: rand.Text()}
	if terminal.Conn, err = link.openStream(ctx, routeTerminal+"?id="+terminal.id); err != nil {
		return nil, err
	}
	if err := terminal.Resize(size); err != nil {
		return nil, errors.Join(err, terminal.Close())
	}
	return terminal, nil
}

type remoteTerminal struct {
	net.Conn
	link *link
	id   string
}

func (t remoteTerminal) Resize(size farend.Size) error {
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	_, err := t.link.ask(ctx, routeResize, resize{Terminal: t.id, Size: size}, 0)
	return err
}

// InMachine reports whether the far end is a workspace machine on the remote host.
func (f remoteFarEnd) InMachine() bool { return f.inMachine }
