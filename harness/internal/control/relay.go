package control

import (
	"context"
	"io"
	"net/http"

	"porthole/harness/api"
)

// relayStream answers a route of `porthole relay` by running serve on its stream.
func (s *Server) relayStream(serve func(context.Context, io.ReadWriteCloser, api.RelayRequest) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		request, err := readJSON[api.RelayRequest](r)
		if err != nil {
			return err
		}
		stream, err := api.AcceptStream(w)
		if err != nil {
			return err
		}
		defer func() { _ = stream.Close() }()
		s.log.Info("relay stream opened", "route", r.URL.Path, "host", request.Host)
		err = serve(r.Context(), stream, request)
		s.log.Info("relay stream ended", "route", r.URL.Path, "host", request.Host, "error", err)
		return nil
	}
}

func (s *Server) addRelayRoutes(mux *http.ServeMux) {
	relays := s.workspaces.Relays
	mux.Handle("POST "+api.PathRelay, s.relayStream(relays.Local.Hold))
	mux.Handle("POST "+api.PathRelayLink, s.relayStream(relays.Local.Serve))
	mux.Handle("POST "+api.PathRelayRemote, s.relayStream(func(ctx context.Context, stream io.ReadWriteCloser, _ api.RelayRequest) error {
		return relays.Remote.Serve(ctx, stream)
	}))
}
