package rig

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Routes maps exact paths to handlers.
type Routes map[string]http.Handler

// Site is a web server on 127.0.0.1. Its pages report what really happened to
// them, so that no verdict rests on a tool's own word.
type Site struct {
	Port int

	server   *httptest.Server
	mu       sync.Mutex
	routes   Routes
	told     []string
	requests []string
}

var portsGiven atomic.Int32

// NewPort returns a port that no earlier spec had. The kernel's own choice may
// repeat, and a shared browser would still have that port forwarded. The suite has
// its network to itself, and these ports lie below the kernel's range.
func NewPort() int { return 21000 + int(portsGiven.Add(1)) }

// Serve starts a site.
func Serve(routes Routes) *Site { return serve(routes, (*httptest.Server).Start) }

// ServeTLS starts a site with a self-signed certificate.
func ServeTLS(routes Routes) *Site { return serve(routes, (*httptest.Server).StartTLS) }

// ServePage starts a site that has one page.
func ServePage(html string) *Site { return Serve(Routes{"/": Page(html)}) }

func serve(routes Routes, start func(*httptest.Server)) *Site {
	site := &Site{Port: NewPort(), routes: Routes{}}
	for path, handler := range routes {
		site.Handle(path, handler)
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", site.Port))
	Expect(err).NotTo(HaveOccurred())
	site.server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: site, ErrorLog: log.New(GinkgoWriter, "", 0)}}
	start(site.server)
	DeferCleanup(site.Close)
	return site
}

// Close stops the site and cuts its connections.
func (s *Site) Close() { _ = s.server.Config.Close() }

// Handle adds or replaces a route.
func (s *Site) Handle(path string, handler http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[path] = handler
}

// URL returns the address of a path, on localhost.
func (s *Site) URL(path string) string { return s.URLAt("localhost", path) }

// URLAt returns the address of a path under another name of the host.
func (s *Site) URLAt(host, path string) string {
	scheme, _, _ := strings.Cut(s.server.URL, ":")
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(s.Port)) + path
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/tell" {
		report, _ := io.ReadAll(r.Body)
		s.Tell(string(report))
		w.WriteHeader(http.StatusNoContent)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI())
	handler, found := s.routes[r.URL.Path]
	s.mu.Unlock()
	if !found {
		handler = http.NotFoundHandler()
	}
	handler.ServeHTTP(w, r)
}

// Tell adds to the record, as a page's tell(value) does.
func (s *Site) Tell(report string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.told = append(s.told, report)
}

// Told returns the pages' reports, in the order of their arrival.
func (s *Site) Told() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.told)
}

// Requests returns every request but the reports, each as "GET /path?query".
func (s *Site) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Hears waits until each report, a string or a matcher, has arrived.
func (s *Site) Hears(reports ...any) {
	GinkgoHelper()
	Eventually(s.Told).Should(ContainElements(reports...))
}

// Page is the body of an HTML page. Its scripts can call tell(value), and
// {{port}} stands for the site's port: http://127.0.0.1:{{port}} and
// http://name.localhost:{{port}} are other sites to the browser.
type Page string

// The head leaves the title to the page, and keeps tell working on a page that overrides builtins.
const pageHead = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">` +
	`<script>window.tell = (send => value => { send("/tell", "" + value) })(navigator.sendBeacon.bind(navigator))</script>`

func (p Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, port, _ := net.SplitHostPort(r.Host)
	Respond(http.StatusOK, "text/html", pageHead+strings.ReplaceAll(string(p), "{{port}}", port))(w, r)
}

// Respond answers with a fixed body.
func Respond(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// WithHeader adds a header to a handler's answer.
func WithHeader(name, value string, handler http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add(name, value)
		handler.ServeHTTP(w, r)
	}
}

// Attachment answers with a download.
func Attachment(name, content string) http.HandlerFunc {
	return WithHeader("Content-Disposition", fmt.Sprintf("attachment; filename=%q", name),
		Respond(http.StatusOK, "application/octet-stream", content))
}

// After delays a handler's answer.
func After(delay time.Duration, handler http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(delay):
			handler.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

// Gated holds a handler's answer until the gate is closed. A nil gate holds it for ever.
func Gated(gate <-chan struct{}, handler http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-gate:
			handler.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

// Mute accepts a request and never answers.
func Mute() http.HandlerFunc { return Gated(nil, nil) }
