package logs

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/network"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

// The parts of one request's detail add up to less than a reply.
const (
	shownHeaderBytes, shownHeadersBytes = 400, 2500
	shownPostBytes, shownBodyBytes      = 4000, 9000
)

// detail words one request with its headers and bodies.
func (l *Log) detail(ctx context.Context, number int) (string, error) {
	l.mu.Lock()
	isWanted := func(x *exchange) bool { return x.number == number }
	x := l.requests.newest(isWanted)
	if x == nil {
		x = l.failures.newest(isWanted)
	}
	if x != nil {
		x = new(*x)
	}
	l.mu.Unlock()
	if x == nil {
		return "", fmt.Errorf("this tab's log has no request %d: call browser_network without id to list the ids", number)
	}

	ctx, cancel := context.WithTimeout(ctx, workspacePatience)
	defer cancel()
	lines := []string{x.row("")}
	if len(x.URL) > shownURLBytes {
		lines = append(lines, "URL: "+text.Clip(mask.Text(x.URL), maxURLBytes))
	}
	if refusal := l.refusal(x); refusal != "" && x.failed() {
		lines = append(lines, refusal)
	}
	lines = append(lines, l.headerLines(x)...)
	if x.hasPostData {
		lines = append(lines, requestBodyLine(ctx, x))
	}
	if x.Status != 0 && !x.redirected && x.Type != typeWebSocket {
		lines = append(lines, responseBodyLine(ctx, x))
	}
	return strings.Join(lines, "\n"), nil
}

func requestBodyLine(ctx context.Context, x *exchange) string {
	if x.postData != "" {
		return bodyLine("Request body", x.postData, 0, shownPostBytes)
	}
	sent, err := cdp.Call(ctx, x.session, network.GetRequestPostData, network.GetRequestPostDataParams{RequestID: network.RequestID(x.ID)})
	if err != nil {
		return "Request body: not kept by the browser."
	}
	body, cut := cdp.Shortened(string(sent.PostData))
	return bodyLine("Request body", body, cut, shownPostBytes)
}

func responseBodyLine(ctx context.Context, x *exchange) string {
	body, cut, err := responseBody(ctx, x)
	switch {
	case err == nil:
		return bodyLine("Response body", body, cut, shownBodyBytes)
	case !x.Done:
		return "Response body: still arriving."
	}
	return "Response body: not kept by the browser."
}

// bodyLine keeps a body on one line, where it cannot pass for the tool's words.
func bodyLine(title, body string, cut, limit int) string {
	size := len(body) + cut
	switch {
	case size == 0:
		return title + ": empty."
	case !isText(body):
		return fmt.Sprintf("%s: %s of binary data.", title, byteSize(size))
	case size > limit:
		title += " (the start of " + byteSize(size) + ")"
	}
	return title + ": " + text.Clip(mask.Text(text.Prefix(body, limit+utf8.UTFMax)), limit)
}

func isText(body string) bool {
	return !strings.ContainsRune(body[:min(len(body), 512)], 0)
}
