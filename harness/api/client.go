package api

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"syscall"
)

// BaseURL precedes every path. Its host is not looked up.
const BaseURL = "http://porthole"

// StreamProtocol is the Upgrade token of routes that become a byte stream.
const StreamProtocol = "porthole-stream"

// ErrNotRunning means that no harness listens in the home.
var ErrNotRunning = errors.New("the harness is not running")

// Error is the body of every reply that is not a success.
type Error struct {
	Status  int    `json:"-"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// Client talks to the harness of one home. It outlives harness restarts.
type Client struct {
	home Home
	http *http.Client
}

// NewClient returns a client that starts nothing. See [Connect].
func NewClient(home Home) *Client {
	c := &Client{home: home}
	c.http = &http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return c.dial(ctx) },
		// A kept connection would fail once after each restart of the harness.
		DisableKeepAlives: true,
	}}
	return c
}

// HTTP returns a client for URLs under [BaseURL], such as a WebSocket's.
func (c *Client) HTTP() *http.Client { return c.http }

// Route adds a workspace to a path. A workspace is named by its folder's
// absolute path, or by the ID of one that is open.
func Route(path, workspace string) string {
	return path + "?workspace=" + url.QueryEscape(workspace)
}

// Do sends in as JSON and decodes the reply into out. Either may be nil.
func (c *Client) Do(ctx context.Context, method, route string, in, out any) error {
	ctx, done := c.whileAwake(ctx)
	defer done()
	return c.do(ctx, method, route, in, out)
}

func (c *Client) do(ctx context.Context, method, route string, in, out any) error {
	request, err := newRequest(ctx, method, route, in)
	if err != nil {
		return err
	}
	reply, err := c.http.Do(request)
	if errors.Is(err, ErrNotRunning) {
		return ErrNotRunning
	}
	if err != nil {
		return c.lost(ctx, err)
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return readError(reply)
	}
	if out == nil {
		return nil
	}
	return json.NewDecoder(reply.Body).Decode(out)
}

// Stream posts in as JSON to a route that answers by becoming a byte stream.
// The context bounds the opening only.
func (c *Client) Stream(ctx context.Context, route string, in any) (net.Conn, error) {
	ctx, done := c.whileAwake(ctx)
	defer done()
	request, err := newRequest(ctx, http.MethodPost, route, in)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", StreamProtocol)
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	buffered := bufio.NewReader(conn)
	if err := request.Write(conn); err != nil {
		return nil, errors.Join(c.lost(ctx, err), conn.Close())
	}
	reply, err := http.ReadResponse(buffered, request)
	if err != nil {
		_ = conn.Close()
		return nil, c.lost(ctx, err)
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusSwitchingProtocols {
		defer func() { _ = conn.Close() }()
		return nil, readError(reply)
	}
	return &BufferedConn{Conn: conn, Reader: buffered}, nil
}

// BufferedConn is a connection whose first bytes may already be in Reader.
type BufferedConn struct {
	net.Conn
	Reader *bufio.Reader
}

func (c *BufferedConn) Read(p []byte) (int, error) { return c.Reader.Read(p) }

func (c *Client) dial(ctx context.Context) (net.Conn, error) {
	conn, err := DialUnix(ctx, c.home.Socket())
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, ErrNotRunning
	}
	return conn, err
}

// ErrLost means that the harness went away before it answered.
var ErrLost = errors.New("the harness ended before it answered")

func (c *Client) lost(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(cause, fs.ErrPermission) {
		return fmt.Errorf("%s belongs to another user: set PORTHOLE_HOME to a folder of your own", c.home.Dir)
	}
	return fmt.Errorf("%w (%w): see %s", ErrLost, cause, c.home.LogFile())
}

func newRequest(ctx context.Context, method, route string, in any) (*http.Request, error) {
	var body io.Reader
	if in != nil {
		encoded, err := json.Marshal(in)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(encoded)
	}
	return http.NewRequestWithContext(ctx, method, BaseURL+route, body)
}

func readError(reply *http.Response) error {
	failure := &Error{Status: reply.StatusCode}
	if json.NewDecoder(reply.Body).Decode(failure) != nil || failure.Message == "" {
		failure.Message = fmt.Sprintf("the running harness answered %s, so it may be another version: run `porthole stop` and try again", reply.Status)
	}
	return failure
}
