package workspace

import (
	"fmt"
	"slices"
	"strings"

	"porthole/harness/internal/text"
	"porthole/harness/internal/workspace/lifecycle"
)

const (
	maxLostURLs   = 5
	maxLostURL    = 200
	whatIsLost    = "Its tabs, refs, forwarded ports and unsaved logins are gone."
	lostToRestart = "The browser is new: the last one ended with Porthole's harness. " + whatIsLost
)

// describeLoss words the line that opens an agent's first reply from the next browser.
func describeLoss(cause lifecycle.Cause, urls []string) string {
	why := map[lifecycle.Cause]string{
		lifecycle.Idle:      "was torn down while idle",
		lifecycle.Crashed:   "crashed or was killed",
		lifecycle.Restarted: "was restarted by a change of settings or by `porthole forget`",
		lifecycle.Closed:    "was shut down",
	}[cause]
	line := "The browser is new: the last one " + why + ". " + whatIsLost

	urls = slices.DeleteFunc(slices.Clone(urls), func(url string) bool { return url == "" || url == "about:blank" })
	if len(urls) == 0 {
		return line
	}
	var quoted []string
	for _, url := range urls[:min(len(urls), maxLostURLs)] {
		quoted = append(quoted, text.Quote(url, maxLostURL))
	}
	if more := len(urls) - len(quoted); more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return line + " It had open: " + strings.Join(quoted, ", ")
}
