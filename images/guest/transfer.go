package guest

import (
	"context"
	"errors"
	"io"
)

// upload sends content, decodes the reply that follows it, and closes the stream.
func (s *stream) upload(ctx context.Context, content io.Reader, result any) error {
	defer func() { _ = s.Close() }()
	return s.during(ctx, func() error {
		if _, err := io.Copy(s, content); err != nil {
			return err
		}
		if err := s.CloseWrite(); err != nil {
			return err
		}
		return readReply(s, result)
	})
}

// download reads size bytes of the stream, until ctx ends.
func (s *stream) download(ctx context.Context, size uint64) io.ReadCloser {
	stop := context.AfterFunc(ctx, func() { _ = s.Close() })
	return &fileReader{rest: io.LimitedReader{R: s, N: int64(size)}, stream: s, stop: stop}
}

type fileReader struct {
	rest   io.LimitedReader
	stream *stream
	stop   func() bool
}

func (f *fileReader) Read(p []byte) (int, error) {
	n, err := f.rest.Read(p)
	if errors.Is(err, io.EOF) && f.rest.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (f *fileReader) Close() error {
	f.stop()
	return f.stream.Close()
}
