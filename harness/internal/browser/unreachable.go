package browser

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"porthole/harness/internal/browser/logs"
	"porthole/harness/internal/browser/page"
	"porthole/harness/internal/text"
)

// failure says why the tab shows Chromium's error page, unless the server did answer.
func (t *Tab) failure(at page.Location, since logs.Mark) error {
	if !at.Unreachable {
		return nil
	}
	address, err := url.Parse(at.URL)
	if err != nil {
		address = new(url.URL)
	}
	host, port, network := address.Hostname(), logs.PortOf(address), policy{t.browser}
	if refusal := network.Refusal(host, port); refusal != "" {
		return fmt.Errorf("Could not open %s. %s", showURL(at.URL), refusal)
	}
	code := "the page did not load"
	for _, r := range t.log.Requests(since) {
		if r.ID == at.Loader && r.Status >= 400 {
			return nil
		} else if r.ID == at.Loader && r.Failure != "" {
			code = r.Failure
		}
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("Could not open %s: %s. %s", showURL(at.URL), text.Clip(code, 100), advice(code, port, network.IsWorkspace(host)))))
}

func advice(code string, port int, inWorkspace bool) string {
	switch strings.TrimPrefix(code, "net::ERR_") {
	case "CONNECTION_REFUSED", "CONNECTION_RESET", "CONNECTION_CLOSED", "SOCKET_NOT_CONNECTED", "EMPTY_RESPONSE":
		// A forwarded port accepts first and dials afterwards, so its refusal comes as any of these.
		if inWorkspace {
			return fmt.Sprintf("Nothing listens on port %d of the workspace, or it hung up. Start the server, and check whether it is http or https.", port)
		}
		return "The server refused the connection or hung up."
	case "NAME_NOT_RESOLVED":
		return "No such host is known. Check its spelling."
	case "SSL_PROTOCOL_ERROR":
		return "The server does not speak https. Try http://."
	case "CACHE_MISS":
		return "That page was the answer to a form. browser_reload sends the form again."
	case "UNSAFE_PORT":
		return "Chromium never connects to this port. Use another."
	}
	return ""
}
