package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"

	"github.com/coder/websocket"

	"porthole/harness/api"
	"porthole/harness/internal/browser/view"
	"porthole/harness/internal/farend"
	"porthole/harness/internal/stage"
)

// maxPaneMessage bounds what a person can paste at once.
const maxPaneMessage = 8 << 20

var errNotShown = errors.New("The browser is not shown. Open it first.")

func (s *Server) addPaneRoutes(mux *http.ServeMux) {
	mux.Handle("GET "+api.PanePath, handler(s.paneSession))
	mux.Handle("GET "+api.PaneShellPath, handler(s.paneShell))
	mux.Handle("GET "+api.PaneTerminalPath, handler(s.paneTerminal))
	mux.Handle("POST "+api.PaneUploadPath, handler(s.paneUpload))
	mux.Handle("GET "+api.PaneDownloadPath, handler(s.paneDownload))
}

// acceptSocket returns nil when it has answered the request with a refusal.
func acceptSocket(w http.ResponseWriter, r *http.Request) *websocket.Conn {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil
	}
	socket.SetReadLimit(maxPaneMessage)
	return socket
}

func (s *Server) paneShell(w http.ResponseWriter, r *http.Request) error {
	port, err := strconv.Atoi(r.FormValue("port"))
	if err != nil {
		return fmt.Errorf("the shell's port: %w", err)
	}
	defer s.workspaces.ReservePort(port)()
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
	return nil
}

func (s *Server) paneTerminal(w http.ResponseWriter, r *http.Request) error {
	workspace, err := s.workspace(r)
	if err != nil {
		return err
	}
	socket := acceptSocket(w, r)
	if socket == nil {
		return nil
	}
	defer socket.Close(websocket.StatusNormalClosure, "")
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	send := func(output []byte) error { return socket.Write(ctx, websocket.MessageBinary, output) }

	terminal, err := workspace.Stage.Terminal()
	if err != nil {
		_ = send([]byte(err.Error()))
		return nil
	}
	go func() {
		defer cancel()
		for passToTerminal(ctx, socket, terminal) == nil {
		}
	}()
	_ = terminal.Follow(ctx, send) // Either side may end it, and neither has anybody left to tell.
	return nil
}

func passToTerminal(ctx context.Context, socket *websocket.Conn, terminal *stage.Terminal) error {
	kind, message, err := socket.Read(ctx)
	if err != nil {
		return err
	}
	if kind == websocket.MessageBinary {
		return terminal.Type(message)
	}
	var size api.TerminalSize
	if err := json.Unmarshal(message, &size); err != nil {
		return err
	}
	return terminal.Resize(farend.Size(size))
}

func (s *Server) shownBrowser(r *http.Request) (*view.View, error) {
	workspace, err := s.workspace(r)
	if err != nil {
		return nil, err
	}
	if shown := workspace.Stage.View(); shown != nil {
		return shown, nil
	}
	return nil, errNotShown
}

func (s *Server) paneUpload(_ http.ResponseWriter, r *http.Request) error {
	shown, err := s.shownBrowser(r)
	if err != nil {
		return err
	}
	form, err := r.MultipartReader()
	if err != nil {
		return err
	}
	return shown.Upload(r.Context(), r.URL.Query().Get("tab"), func() (string, io.Reader, error) {
		part, err := form.NextPart()
		if err != nil {
			return "", nil, err
		}
		return part.FileName(), part, nil
	})
}

func (s *Server) paneDownload(w http.ResponseWriter, r *http.Request) error {
	shown, err := s.shownBrowser(r)
	if err != nil {
		return err
	}
	name := r.FormValue("name")
	file, err := shown.OpenDownload(r.Context(), name)
	if err != nil {
		return err
	}
	defer file.Close()
	// The file is a page's, and must never be rendered in the pane's origin.
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	if _, err := io.Copy(w, file); err != nil {
		panic(http.ErrAbortHandler) // Otherwise a cut file would pass for a whole one.
	}
	return nil
}
