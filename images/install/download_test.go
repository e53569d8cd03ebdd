package install

import (
	"net/http"
	"testing"
)

func TestOnlyLoopbackMayDoWithoutTLS(t *testing.T) {
	for address, allowed := range map[string]bool{
		"https://images.test/":          true,
		"http://localhost:8000/":        true,
		"http://127.0.0.1/":             true,
		"http://[::1]/":                 true,
		"http://images.test/":           false,
		"http://localhost.images.test/": false,
		"http://localhost@images.test/": false,
	} {
		_, direct := parseSource(address)
		request, _ := http.NewRequest(http.MethodGet, address, nil)
		if redirected := checkRedirect(request, nil); (direct == nil) != allowed || (redirected == nil) != allowed {
			t.Errorf("%s: %v, and after a redirect: %v", address, direct, redirected)
		}
	}
}
