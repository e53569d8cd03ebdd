package network

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = It("lets a public page's source map link reach no further than the page can", func() {
	serveNames().set("public.example", publicIP)
	agent := rig.NewHome().Workspace().Agent()
	devServer := rig.ServePage("<h1>Forwarded</h1>")
	agent.Navigate(devServer.URL("/"))
	failing := func(link string) http.Handler {
		return rig.Respond(http.StatusOK, "text/javascript", "null.x\n//# sourceMappingURL="+link)
	}
	site := serveEverywhere(rig.Routes{
		"/":        rig.Page(`<script src=/own.js></script><script src=/local.js></script><script src=/private.js></script>`),
		"/own.js":  failing("/own.map"),
		"/own.map": rig.Respond(http.StatusOK, "application/json", `{"version":3,"sources":["author.ts"],"mappings":"AAAA"}`),
	})
	site.Handle("/local.js", failing(devServer.URL("/drop")))
	site.Handle("/private.js", failing(site.url(privateIP, "/drop")))

	agent.Navigate(site.url("public.example", "/"))
	// The oldest error is looked up last, so by then the other two links have been tried.
	Eventually(func() string { return agent.Do("browser_console", nil) }).Should(ContainSubstring("author.ts:1"))
	Expect(devServer.Requests()).To(ConsistOf("GET /"))
	Expect(site.Reached()).NotTo(ContainElement(privateIP))
})
