package lan

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"
)

// hostProxy follows the usual environment variables and, where they name no
// proxy, the system settings of macOS. It reads them at first use.
func hostProxy() func(*url.URL) (*url.URL, error) {
	choose := sync.OnceValue(func() func(*url.URL) (*url.URL, error) {
		settings := httpproxy.FromEnvironment()
		all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
		settings.HTTPProxy, settings.HTTPSProxy = cmp.Or(settings.HTTPProxy, all), cmp.Or(settings.HTTPSProxy, all)
		if runtime.GOOS == "darwin" && settings.HTTPProxy == "" && settings.HTTPSProxy == "" {
			if report, err := exec.CommandContext(context.Background(), "/usr/sbin/scutil", "--proxy").Output(); err == nil {
				settings = parseSystemProxy(string(report))
			}
		}
		return settings.ProxyFunc()
	})
	return func(target *url.URL) (*url.URL, error) { return choose()(target) }
}

// parseSystemProxy reads the report of `scutil --proxy`: "key : value" lines,
// with the exceptions as a nested array and per-interface settings nested too.
func parseSystemProxy(report string) *httpproxy.Config {
	values := map[string]string{}
	var nesting, exceptions []string
	for line := range strings.Lines(report) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " : ")
		switch {
		case strings.HasSuffix(key+value, "{"):
			nesting = append(nesting, key)
		case key == "}" && len(nesting) > 0:
			nesting = nesting[:len(nesting)-1]
		case len(nesting) == 1:
			values[key] = value
		case len(nesting) == 2 && nesting[1] == "ExceptionsList":
			exceptions = append(exceptions, value)
		}
	}
	server := func(kind, scheme string) string {
		if values[kind+"Enable"] != "1" {
			return ""
		}
		return scheme + "://" + net.JoinHostPort(values[kind+"Proxy"], values[kind+"Port"])
	}
	socks := server("SOCKS", "socks5")
	return &httpproxy.Config{
		HTTPProxy:  cmp.Or(server("HTTP", "http"), socks),
		HTTPSProxy: cmp.Or(server("HTTPS", "http"), socks),
		NoProxy:    strings.Join(exceptions, ","),
	}
}
