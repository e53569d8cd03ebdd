package relay

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"porthole/harness/api"
	"porthole/harness/internal/farend"
	"porthole/images/guest"
)

func (r *Remote) routes(link *link) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST "+routeHello, answering(maxMessage, func(context.Context, nothing) ([]byte, error) {
		return json.Marshal(r.hello(link))
	}))
	mux.Handle("POST "+routeGoodbye, answering(maxMessage, func(context.Context, nothing) ([]byte, error) {
		r.goodbye(link)
		return nil, nil
	}))
	mux.Handle("POST "+routeDial, handler(r.dial))
	mux.Handle("GET "+routeFile, handler(r.openFile))
	mux.Handle("PUT "+routeFile, handler(r.createFile))
	mux.Handle("POST "+routeTerminal, handler(r.terminal))
	mux.Handle("POST "+routeResize, answering(maxMessage, r.resize))
	return mux
}

// farEnd returns that of the agent whom the request names, or else the host.
func (r *Remote) farEnd(request *http.Request) farend.FarEnd {
	id := request.URL.Query().Get("agent")
	if id == "" {
		return r.host
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if agent := r.agents[id]; agent != nil {
		return agent.farEnd
	}
	return farend.Refusing{Reason: errors.New("the remote agent has left")}
}

func (r *Remote) dial(w http.ResponseWriter, request *http.Request) error {
	port, err := strconv.Atoi(request.URL.Query().Get("port"))
	if err != nil {
		return err
	}
	server, err := r.farEnd(request).Dial(request.Context(), port)
	if err != nil {
		return err
	}
	return carry(w, request, server)
}

// carry joins the request's stream to conn, until either ends or the link does.
func carry(w http.ResponseWriter, request *http.Request, conn io.ReadWriteCloser) error {
	peer, err := api.AcceptStream(w)
	if err != nil {
		return errors.Join(err, conn.Close())
	}
	_ = guest.Splice(request.Context(), stream{Conn: peer, incoming: peer}, conn) // Either side sees a failure for itself.
	return nil
}

func (r *Remote) openFile(w http.ResponseWriter, request *http.Request) error {
	file, err := r.farEnd(request).Open(request.Context(), request.URL.Query().Get("path"))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if _, err := io.Copy(w, file); err != nil {
		panic(http.ErrAbortHandler) // A file cut short must not look whole.
	}
	return nil
}

func (r *Remote) createFile(_ http.ResponseWriter, request *http.Request) error {
	overwrite := request.Header.Get("If-None-Match") == ""
	return r.farEnd(request).Create(request.Context(), request.URL.Query().Get("path"), overwrite, request.Body)
}

func (r *Remote) terminal(w http.ResponseWriter, request *http.Request) error {
	terminal, err := r.host.Terminal(request.Context(), farend.Size{Cols: 80, Rows: 24})
	if err != nil {
		return err
	}
	id := request.URL.Query().Get("id")
	r.mu.Lock()
	r.terminals[id] = terminal
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.terminals, id)
	}()
	return carry(w, request, terminal)
}

func (r *Remote) resize(_ context.Context, to resize) ([]byte, error) {
	r.mu.Lock()
	terminal := r.terminals[to.Terminal]
	r.mu.Unlock()
	if terminal == nil {
		return nil, errors.New("the terminal has closed")
	}
	return nil, terminal.Resize(to.Size)
}
