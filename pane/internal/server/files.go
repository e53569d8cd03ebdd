package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"porthole/harness/api"
)

// Save writes the download that query names to path, whole or not at all.
func (s *Server) Save(ctx context.Context, query url.Values, path string) error {
	partial, err := os.CreateTemp(filepath.Dir(path), ".porthole-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	err = s.request(ctx, http.MethodGet, api.PaneDownloadPath+"?"+query.Encode(), "", nil, partial)
	if err := errors.Join(err, partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// Upload answers the file chooser that query names.
func (s *Server) Upload(ctx context.Context, query url.Values, paths []string) error {
	body, pipe := io.Pipe()
	defer body.Close()
	form := multipart.NewWriter(pipe)
	go func() { pipe.CloseWithError(writeForm(form, paths)) }()
	return s.request(ctx, http.MethodPost, api.PaneUploadPath+"?"+query.Encode(), form.FormDataContentType(), body, nil)
}

func writeForm(form *multipart.Writer, paths []string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		part, err := form.CreateFormFile("file", filepath.Base(path))
		if err == nil {
			_, err = io.Copy(part, file)
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return form.Close()
}

// request reads the harness's whole reply, into out unless that is nil.
func (s *Server) request(ctx context.Context, method, route, contentType string, body io.Reader, out io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, api.BaseURL+route, body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", contentType)
	reply, err := s.config.Harness.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		failure := &api.Error{Status: reply.StatusCode, Message: reply.Status}
		_ = json.NewDecoder(reply.Body).Decode(failure) // The status stands in for a body that is not ours.
		return failure
	}
	if out == nil {
		out = io.Discard
	}
	_, err = io.Copy(out, reply.Body)
	return err
}
