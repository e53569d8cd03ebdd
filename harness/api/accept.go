package api

import (
	"errors"
	"io"
	"net"
	"net/http"
)

// AcceptStream answers a request for [StreamProtocol], such as [Client.Stream] makes. The handler closes
// the stream before it returns, since a client counts as present only while its handler runs.
func AcceptStream(w http.ResponseWriter) (net.Conn, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+StreamProtocol+"\r\n\r\n")
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	// The server's reader would end the request's context at a half-close.
	if buffered.Reader.Buffered() == 0 {
		return conn, nil
	}
	return &BufferedConn{Conn: conn, Reader: buffered.Reader}, nil
}
