package httpmcp

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

func (s *server) guard(next func(w http.ResponseWriter, r *http.Request, token string)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.answersTo(r.Host) {
			http.Error(w, "This server does not answer to that Host. Start it with --allow-host NAME.", http.StatusForbidden)
			return
		}
		if !sameOrigin(r) {
			http.Error(w, "Requests from other origins are refused.", http.StatusForbidden)
			return
		}
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		name, ok := s.tokens.verify(strings.TrimSpace(token))
		if !ok || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", `Bearer realm="porthole"`)
			http.Error(w, "Send Authorization: Bearer TOKEN, with a token from `porthole token create NAME`.", http.StatusUnauthorized)
			return
		}
		next(w, r, name)
	})
}

func (s *server) answersTo(hostAndPort string) bool {
	host := hostName(hostAndPort)
	return isLoopback(host) ||
		slices.ContainsFunc(s.hosts, func(allowed string) bool { return strings.EqualFold(hostName(allowed), host) }) ||
		s.certificate != nil && s.certificate.VerifyHostname(host) == nil
}

func hostName(hostAndPort string) string {
	return (&url.URL{Host: strings.TrimSpace(hostAndPort)}).Hostname()
}

// Only browsers send an Origin.
func sameOrigin(r *http.Request) bool {
	if _, sent := r.Header["Origin"]; !sent {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return err == nil && strings.EqualFold(origin.Host, r.Host)
}
