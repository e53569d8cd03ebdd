package lan

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/proxy"
)

const (
	httpPort  = 80
	httpsPort = 443
)

var errProxyDeclined = errors.New("its rules forbid this connection")

// proxyFor returns the host's proxy for d, or nil. The scheme of a connection
// is not visible, so its port stands in for it.
func (l *LAN) proxyFor(d destination) *url.URL {
	ask := func(scheme, host string) *url.URL {
		// A setting that cannot be parsed names no proxy.
		server, _ := l.config.Proxy(&url.URL{Scheme: scheme, Host: net.JoinHostPort(host, strconv.Itoa(d.port))})
		return server
	}
	forHost := func(host string) *url.URL {
		switch d.port {
		case httpPort:
			return ask("http", host)
		case httpsPort:
			return ask("https", host)
		}
		return cmp.Or(ask("https", host), ask("http", host))
	}
	// NO_PROXY may list the name although the machine dials its address.
	if slices.ContainsFunc(d.names, func(name string) bool { return forHost(name) == nil }) {
		return nil
	}
	return forHost(d.host)
}

func (l *LAN) proxied(name string) bool {
	return l.proxyFor(destination{host: name, port: httpsPort}) != nil || l.proxyFor(destination{host: name, port: httpPort}) != nil
}

// dialThroughProxy asks for the address that the policy passed, so that the
// proxy cannot resolve the name to another. It gives the name only when there
// is no address, or when the proxy's own rules demand one.
func (l *LAN) dialThroughProxy(ctx context.Context, d destination, checked netip.Addr) (net.Conn, error) {
	server := l.proxyFor(d)
	if server == nil {
		return nil, &net.DNSError{Err: "no such host", Name: d.host, IsNotFound: true}
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if checked.IsValid() {
		conn, err := l.tunnel(ctx, server, net.JoinHostPort(checked.String(), strconv.Itoa(d.port)))
		if !errors.Is(err, errProxyDeclined) {
			return conn, err
		}
	}
	// Most proxies tunnel to port 443 alone, and want plain HTTP as requests.
	if d.port == httpPort && !isSOCKS(server) {
		return l.relayHTTP(server, d), nil
	}
	return l.tunnel(ctx, server, d.String())
}

func isSOCKS(server *url.URL) bool { return strings.HasPrefix(server.Scheme, "socks5") }

func (l *LAN) tunnel(ctx context.Context, server *url.URL, target string) (conn net.Conn, err error) {
	if isSOCKS(server) {
		conn, err = l.tunnelSOCKS(ctx, server, target)
	} else {
		conn, err = l.tunnelHTTP(ctx, server, target)
	}
	if err != nil {
		return nil, fmt.Errorf("proxy %s: %w", server.Host, err)
	}
	return conn, nil
}

// dialer is a dial function in the form that package proxy takes.
type dialer func(ctx context.Context, network, address string) (net.Conn, error)

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return d(context.Background(), network, address)
}

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return d(ctx, network, address)
}

func (l *LAN) tunnelSOCKS(ctx context.Context, server *url.URL, target string) (net.Conn, error) {
	client, err := proxy.FromURL(server, dialer(l.config.Dial))
	if err != nil {
		return nil, err
	}
	cancellable, ok := client.(proxy.ContextDialer)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	return cancellable.DialContext(ctx, "tcp", target)
}

func (l *LAN) tunnelHTTP(ctx context.Context, server *url.URL, target string) (net.Conn, error) {
	conn, err := l.config.Dial(ctx, "tcp", net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), server.Scheme)))
	if err != nil {
		return nil, err
	}
	if server.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: server.Hostname(), MinVersion: tls.VersionTLS12})
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := requestTunnel(conn, server.User, target); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func requestTunnel(conn net.Conn, user *url.Userinfo, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) // Its body is the tunnel.
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusOK:
		return nil
	case response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusMethodNotAllowed:
		return errProxyDeclined
	}
	return fmt.Errorf("it answered %s", response.Status)
}

// byteByByte keeps a bufio.Reader from taking the tunnel's first bytes along
// with the proxy's reply.
type byteByByte struct{ conn net.Conn }

func (b byteByByte) Read(p []byte) (int, error) { return b.conn.Read(p[:1]) }
