package httpmcp

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
)

// Options say where and how to listen.
type Options struct {
	Address           string
	CertFile, KeyFile string
	// Hosts are accepted in a Host header, besides loopback's and the certificate's.
	Hosts []string
}

// Check finds what is wrong with the options themselves. The zero value is right.
func (o Options) Check() error {
	host, _, err := net.SplitHostPort(o.Address)
	switch {
	case o.Address == "" && (o.CertFile+o.KeyFile != "" || len(o.Hosts) > 0):
		return errors.New("--tls-cert, --tls-key and --allow-host need --http ADDR")
	case o.Address == "":
		return nil
	case err != nil:
		return fmt.Errorf("--http %q is not a host and a port, such as 127.0.0.1:5831", o.Address)
	case (o.CertFile == "") != (o.KeyFile == ""):
		return errors.New("give both --tls-cert and --tls-key")
	case o.CertFile == "" && !isLoopback(host):
		return fmt.Errorf("%s is reachable beyond loopback, where tokens need TLS: add --tls-cert and --tls-key, or listen on 127.0.0.1", o.Address)
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
