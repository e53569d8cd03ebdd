package guest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	opChromium    = "chromium"
	opChromiumEnd = "chromium-end"
)

// StartChromium starts Chromium, with no window, and returns its CDP pipe:
// JSON messages, each ended by a NUL. The caller bounds their size.
//
// Closing the pipe ends Chromium. A machine runs one Chromium at a time, so a
// second call waits until the first has ended.
func (c *Client) StartChromium(ctx context.Context, extraFlags ...string) (io.ReadWriteCloser, error) {
	s, err := c.request(ctx, opChromium, append(chromiumFlags(), extraFlags...), nil)
	if err != nil {
		return nil, fmt.Errorf("start Chromium: %w", err)
	}
	return &cdpPipe{stream: s, client: c}, nil
}

// AwaitChromiumEnd waits until no Chromium runs, and returns how the last one
// ended, in the guest's words.
func (c *Client) AwaitChromiumEnd(ctx context.Context) (string, error) {
	var how string
	err := c.call(ctx, opChromiumEnd, nil, &how)
	return how, err
}

// cdpPipe says why Chromium ended, where a plain pipe would only say EOF.
type cdpPipe struct {
	*stream
	client *Client
}

func (p *cdpPipe) Read(b []byte) (int, error) {
	n, err := p.stream.Read(b)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	how, err := p.client.AwaitChromiumEnd(ctx)
	if err != nil {
		return n, fmt.Errorf("the browser's machine ended (%w)", io.EOF)
	}
	return n, fmt.Errorf("the browser ended (%w): %w", io.EOF, &Error{Text: how})
}
