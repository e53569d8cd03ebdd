package browser

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/security"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

// response is the main document's.
type response struct {
	loader    string
	status    int
	untrusted bool // Its certificate was accepted only because it is the workspace's.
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
	cdp.On(t.session, network.ResponseReceived, func(e network.EventResponseReceived) {
		if e.Type != network.ResourceTypeDocument || string(e.FrameID) != string(t.target) {
			return
		}
		r := response{loader: string(e.LoaderID), status: int(e.Response.Status)}
		r.untrusted = strings.HasPrefix(e.Response.URL, "https:") && strings.HasPrefix(string(e.Response.SecurityState), "insecure")
		for name, value := range e.Response.Headers {
			if r.status == 401 && strings.EqualFold(name, "WWW-Authenticate") {
				r.challenge = text.Clip(fmt.Sprint(value), 200)
			}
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

// Challenge returns the WWW-Authenticate header with which the page's server asks for a user name and a password, or "".
func (t *Tab) Challenge() string {
	challenge := t.currentResponse().challenge
	if scheme, _, _ := strings.Cut(strings.ToLower(challenge), " "); scheme != "basic" && scheme != "digest" {
		return ""
	}
	return challenge
}

// SignIn answers the challenge and loads the page again.
func (t *Tab) SignIn(ctx context.Context, user, password string) error {
	return t.Navigate(ctx, Address{URL: t.page.Location().URL, user: url.UserPassword(user, password)})
}

// offerCredentials answers the first challenge of one origin, after which Chromium remembers
// the answer. Requests are intercepted only meanwhile, since that slows every one of them.
func (t *Tab) offerCredentials(to Address) (withdraw func()) {
	origin, err := url.Parse(to.URL)
	if to.user == nil || err != nil {
		return func() {}
	}
	offered := false
	stopPassing := cdp.On(t.session, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		cdp.Send(t.session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
	})
	stopAnswering := cdp.On(t.session, fetch.AuthRequired, func(e fetch.EventAuthRequired) {
		answer := &fetch.AuthChallengeResponse{Response: "CancelAuth"}
		if asker, err := url.Parse(e.AuthChallenge.Origin); err == nil && asker.Hostname() == origin.Hostname() && !offered {
			password, _ := to.user.Password()
			answer, offered = &fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: to.user.Username(), Password: password}, true
		}
		cdp.Send(t.session, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: e.RequestID, AuthChallengeResponse: answer})
	})
	cdp.Send(t.session, fetch.Enable, fetch.EnableParams{HandleAuthRequests: new(true)})
	return func() {
		cdp.Send(t.session, fetch.Disable, cdp.Empty{})
		stopPassing()
		stopAnswering()
	}
}
