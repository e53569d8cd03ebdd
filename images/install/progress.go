package install

import (
	"context"
	"io"
)

// The stages of an install, as a person reads them.
const (
	Waiting     = "Waiting for another install"
	Checking    = "Checking the installed image"
	Downloading = "Downloading"
	Verifying   = "Verifying"
	Unpacking   = "Unpacking"
)

// Progress counts the bytes of one stage. It is reported often, on the installing goroutine.
type Progress struct {
	Stage       string
	Done, Total int64
}

// meter makes long reads report their progress and end when the install is cancelled.
type meter struct {
	ctx    context.Context
	report func(Progress)
}

func (m meter) watch(r io.Reader, from Progress) io.Reader {
	return &meteredReader{meter: m, source: r, progress: from}
}

type meteredReader struct {
	meter
	source   io.Reader
	progress Progress
}

func (r *meteredReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	r.progress.Done = min(r.progress.Done+int64(n), r.progress.Total)
	r.report(r.progress)
	return n, err
}
