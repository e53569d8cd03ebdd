// Package browser holds the signatures of internal/browser until that lands, and is then deleted.
package browser

import (
	"context"
	"io"
)

type Refs struct{}
type Env struct {
	Files, Network     any
	Refs               *Refs
	Downloads, Uploads func() bool
}
type Browser struct{ done chan struct{} }

func Attach(_ context.Context, pipe io.ReadWriteCloser) (*Browser, error) {
	b := &Browser{done: make(chan struct{})}
	go func() { _, _ = io.Copy(io.Discard, pipe); close(b.done) }()
	return b, nil
}
func (*Browser) Bind(Env)                {}
func (b *Browser) Done() <-chan struct{} { return b.done }
func (*Browser) Close() error            { return nil }
func (*Browser) Busy() bool              { return false }
func (*Browser) URLs() []string          { return nil }
func (*Browser) CatchUp(context.Context) {}
