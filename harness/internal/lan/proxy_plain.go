package lan

import (
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
)

// relayHTTP returns a connection whose HTTP requests go to the proxy. Each is
// parsed and addressed to d, so the machine cannot ask the proxy for another host.
func (l *LAN) relayHTTP(proxy *url.URL, d destination) net.Conn {
	host := strings.TrimSuffix(d.String(), ":"+strconv.Itoa(httpPort))
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), DialContext: l.config.Dial, DisableCompression: true}
	errorLog := slog.NewLogLogger(l.config.Log.Handler(), slog.LevelDebug)
	relay := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL = &url.URL{Scheme: "http", Host: host, Path: r.In.URL.Path, RawPath: r.In.URL.RawPath, RawQuery: r.In.URL.RawQuery}
			r.Out.Host = host
		},
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      errorLog,
	}
	server := &http.Server{
		Handler:           relay,
		ReadHeaderTimeout: dialTimeout,
		ErrorLog:          errorLog,
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed || state == http.StateHijacked {
				transport.CloseIdleConnections()
			}
		},
	}
	near, far := net.Pipe()
	// Serve returns at its second Accept, and leaves the first connection running.
	_ = server.Serve(&singleListener{conn: far})
	return near
}

type singleListener struct {
	conn     net.Conn
	accepted bool
}

func (s *singleListener) Accept() (net.Conn, error) {
	if s.accepted {
		return nil, net.ErrClosed
	}
	s.accepted = true
	return s.conn, nil
}

func (s *singleListener) Close() error   { return nil }
func (s *singleListener) Addr() net.Addr { return s.conn.LocalAddr() }
