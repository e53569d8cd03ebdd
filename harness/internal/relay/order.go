package relay

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"sync"

	"porthole/harness/internal/mcpserver"
)

// Each call has a stream of its own, so one could overtake another. The local
// side therefore sends an interim reply when it has queued a call, and only
// then does the remote side start that agent's next one.

func announcingQueued(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		announce := sync.OnceFunc(func() { w.WriteHeader(http.StatusProcessing) })
		return next(w, r.WithContext(mcpserver.OnQueued(r.Context(), announce)))
	}
}

func awaitingQueued(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got1xxResponse: func(int, textproto.MIMEHeader) error {
		mcpserver.Queued(ctx)
		return nil
	}})
}
