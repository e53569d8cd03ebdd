package doctor

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/harness/api"
	"porthole/harness/internal/machine"
	"porthole/harness/internal/workspace"
)

const answerTimeout = 30 * time.Second

// loadPage does the main job in a harness of its own: it opens a page that is
// served on loopback, and takes a screenshot.
func loadPage(ctx context.Context, driver machine.Driver) (string, error) {
	began := time.Now()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("%w: bring the loopback interface up", err)
	}
	title := rand.Text()
	site := &http.Server{ReadHeaderTimeout: answerTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<!doctype html><title>%s</title><h1>Porthole</h1>", title)
	})}
	go func() { _ = site.Serve(listener) }()
	defer site.Close()

	dir, err := os.MkdirTemp("", "porthole-doctor-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	workspaces := workspace.NewManager(workspace.Config{Home: api.Home{Dir: dir, Moved: true}, Driver: driver, Log: slog.New(slog.DiscardHandler)})
	defer workspaces.Close()
	w, err := workspaces.Open("")
	if err != nil {
		return "", err
	}
	_, release, err := w.Browser(ctx) // a boot may take longer than a tool call is given
	if err != nil {
		return "", err
	}
	defer release()

	arguments, _ := json.Marshal(map[string]string{"url": "http://" + listener.Addr().String()})
	if reply := textOf(w.Script().Call(ctx, "browser_navigate", arguments)); !strings.Contains(reply, title) {
		return "", errors.New(reply)
	}
	if shot := w.Script().Call(ctx, "browser_screenshot", nil); shot.IsError {
		return "", errors.New(textOf(shot))
	}
	return fmt.Sprintf("a new browser opened localhost and took a screenshot in %.1f s", time.Since(began).Seconds()), nil
}

func textOf(result *mcp.CallToolResult) string {
	var lines []string
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			lines = append(lines, text.Text)
		}
	}
	return strings.Join(lines, "\n")
}
