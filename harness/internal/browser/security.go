package browser

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/security"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

// response is the main document's.
type response struct {
	loader    string
	status    int
	bytes     int64
	untrusted bool // Its certificate was accepted only because it is the workspace's.
	posted    bool // It answers a form.
	pdf       bool
	challenge string
}

type certificateError struct {
	EventID    int64  `json:"eventId"`
	ErrorType  string `json:"errorType"`
	RequestURL string `json:"requestURL"`
}

// watchCertificates accepts a bad certificate for the workspace's own addresses alone. A tab's session
// hears of its own requests, and the browser's of the rest. These commands are deprecated, so cdproto
// lacks them, but their successor accepts every host's certificate.
func (b *Browser) watchCertificates(s *cdp.Session, refused func(why string)) {
	command := func(method string, params map[string]any) {
		cdp.Send(s, protocol.Command[map[string]any, cdp.Empty]{Method: method}, params)
	}
	cdp.On(s, protocol.Event[certificateError]{Method: "Security.certificateError"}, func(e certificateError) {
		action := "continue"
		if address, err := url.Parse(e.RequestURL); err != nil || !(policy{b}).IsWorkspace(address.Hostname()) {
			action = "cancel"
			refused(fmt.Sprintf("Refused the certificate of %s (%s). An untrusted one is accepted only for the workspace's own addresses.",
				showURL(e.RequestURL), text.Clip(e.ErrorType, 60)))
		}
		command("Security.handleCertificateError", map[string]any{"eventId": e.EventID, "action": action})
	})
	cdp.Send(s, security.Enable, cdp.Empty{})
	command("Security.setOverrideCertificateErrors", map[string]any{"override": true})
}

func (t *Tab) watchResponses() {
	cdp.On(t.session, network.DataReceived, func(e network.EventDataReceived) {
		t.locked(func() {
			if string(e.RequestID) == t.response.loader {
				t.response.bytes += max(e.DataLength, 0)
			}
		})
	})
	// Every request comes by here, and cdproto's type would have all of its timing decoded.
	type received struct {
		Type     network.ResourceType `json:"type"`
		FrameID  string               `json:"frameId"`
		LoaderID string               `json:"loaderId"`
		Response struct {
			URL           string `json:"url"`
			Status        int    `json:"status"`
			MimeType      string `json:"mimeType"`
			SecurityState string `json:"securityState"`
			Headers       struct {
				Challenge string `json:"www-authenticate,case:ignore"`
			} `json:"headers"`
		} `json:"response"`
	}
	cdp.On(t.session, protocol.Event[received]{Method: network.ResponseReceived.Method}, func(e received) {
		if e.Type != network.ResourceTypeDocument || e.FrameID != string(t.target) {
			return
		}
		r := response{loader: e.LoaderID, status: e.Response.Status, pdf: e.Response.MimeType == "application/pdf"}
		r.untrusted = strings.HasPrefix(e.Response.URL, "https:") && strings.HasPrefix(e.Response.SecurityState, "insecure")
		for _, hop := range t.log.Requests(0) {
			if hop.ID == r.loader {
				r.posted = hop.Method == http.MethodPost
			}
		}
		if r.status == 401 {
			r.challenge = text.Clip(e.Response.Headers.Challenge, 200)
		}
		t.locked(func() { t.response = r })
	})
}

func (t *Tab) currentResponse() (r response) {
	loader := t.page.Location().Loader
	t.locked(func() {
		if t.response.loader == loader {
			r = t.response
		}
	})
	return r
}
