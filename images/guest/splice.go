package guest

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

// Splice copies both ways until both have ended, and closes a and b. The end of
// one direction is passed on; a failure, or the end of ctx, cuts both.
func Splice(ctx context.Context, a, b io.ReadWriteCloser) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	keep := context.AfterFunc(ctx, func() { cut(a); cut(b) })
	pump := func(to, from io.ReadWriteCloser) {
		if _, err := io.Copy(directly(to), directly(from)); err != nil {
			fail(err)
			return
		}
		closeWrite(to)
	}
	var other sync.WaitGroup
	other.Go(func() { pump(a, b) })
	pump(b, a)
	other.Wait()
	if !keep() {
		return context.Cause(ctx)
	}
	_ = errors.Join(a.Close(), b.Close()) // Everything has been written.
	return nil
}

func closeWrite(conn io.Closer) {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite() // A peer that has gone shows in the other direction.
		return
	}
	_ = conn.Close()
}

func cut(conn io.Closer) {
	if hard, ok := conn.(interface{ Reset() }); ok {
		hard.Reset()
	}
	// Closing a multiplexed stream ends only its writing; a deadline ends a read too.
	if timed, ok := conn.(interface{ SetDeadline(time.Time) error }); ok {
		_ = timed.SetDeadline(time.Now())
	}
	_ = conn.Close()
}
