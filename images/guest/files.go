package guest

import (
	"context"
	"fmt"
	"io"
)

const (
	opPutFile  = "put-file"
	opOpenFile = "open-file"
)

// DownloadDir returns the folder, in the machine, for Chromium's downloads.
func (c *Client) DownloadDir() string { return downloadDir }

// PutFile stores content in a new folder of the machine, under the last
// element of name, and returns its path there.
func (c *Client) PutFile(ctx context.Context, name string, content io.Reader) (string, error) {
	var path string
	s, err := c.request(ctx, opPutFile, name, &path)
	if err != nil {
		return "", err
	}
	return path, s.upload(ctx, content, nil)
}

// maxFile is more than any driver lets a browser's disk hold, so only a guest
// that lies reaches it.
const maxFile = 2 << 30

// OpenFile reads a regular file of the machine, until ctx ends. A file that
// arrives cut short ends with io.ErrUnexpectedEOF.
func (c *Client) OpenFile(ctx context.Context, path string) (io.ReadCloser, error) {
	var size uint64
	s, err := c.request(ctx, opOpenFile, path, &size)
	if err != nil {
		return nil, err
	}
	if size > maxFile {
		_ = s.Close()
		return nil, fmt.Errorf("a file of %d bytes is over the limit of %d", size, uint64(maxFile))
	}
	return s.download(ctx, size), nil
}
