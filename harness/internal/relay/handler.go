package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"
)

// handler turns an error into a reply that send turns back.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		status := http.StatusBadRequest
		for code, kind := range errorKinds() {
			if errors.Is(err, kind) {
				status = code
			}
		}
		http.Error(w, err.Error(), status)
	}
}

// errorKinds are the errors that callers tell apart, by the status that carries each.
func errorKinds() map[int]error {
	return map[int]error{http.StatusConflict: fs.ErrExist, http.StatusGone: fs.ErrNotExist}
}

type peerError struct {
	status int
	words  string
}

func (e *peerError) Error() string { return e.words }
func (e *peerError) Unwrap() error { return errorKinds()[e.status] }

// answering makes the handler for link.ask, which takes at most limit bytes.
func answering[In any](limit int64, answer func(context.Context, In) ([]byte, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var in In
		// Only once the body has been read does the server watch for a cancelled request.
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
		if err == nil {
			err = json.Unmarshal(body, &in)
		}
		if err != nil {
			return fmt.Errorf("the relay takes JSON of at most %d bytes: %w", limit, err)
		}
		out, err := answer(r.Context(), in)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(out)))
		_, _ = w.Write(out) // The peer sees a reply that is cut short.
		return nil
	}
}
