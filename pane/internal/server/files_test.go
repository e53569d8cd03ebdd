package server

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

func serverBefore(t *testing.T, harness http.HandlerFunc) *Server {
	fake := httptest.NewServer(harness)
	t.Cleanup(fake.Close)
	dial := func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", fake.Listener.Addr().String())
	}
	return &Server{config: Config{Harness: &http.Client{Transport: &http.Transport{DialContext: dial}}}}
}

func TestSaveReplacesAFileOnlyWithAWholeDownload(t *testing.T) {
	server := serverBefore(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("name") == "cut" {
			w.Header().Set("Content-Length", "100")
		}
		_, _ = io.WriteString(w, r.FormValue("name"))
	})
	path := filepath.Join(t.TempDir(), "report.csv")
	if err := server.Save(t.Context(), url.Values{"name": {"whole"}}, path); err != nil {
		t.Fatal(err)
	}
	if server.Save(t.Context(), url.Values{"name": {"cut"}}, path) == nil {
		t.Error("a cut download was reported as saved")
	}
	content, _ := os.ReadFile(path)
	left, _ := os.ReadDir(filepath.Dir(path))
	if string(content) != "whole" || len(left) != 1 {
		t.Errorf("the folder holds %v, and the file %q", left, content)
	}
}

func TestUploadSendsNamesAndBytesAndReportsARefusal(t *testing.T) {
	server := serverBefore(t, func(w http.ResponseWriter, r *http.Request) {
		file, header, err := r.FormFile("file")
		if err != nil {
			t.Error(err)
			return
		}
		content, _ := io.ReadAll(file)
		http.Error(w, `{"error":"`+header.Filename+" "+string(content)+" "+r.FormValue("tab")+`"}`, http.StatusConflict)
	})
	path := filepath.Join(t.TempDir(), "photo.txt")
	if err := os.WriteFile(path, []byte("bytes"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := server.Upload(t.Context(), url.Values{"tab": {"t1"}}, []string{path})
	if err == nil || err.Error() != "photo.txt bytes t1" {
		t.Errorf("got %v", err)
	}
}
