package tools_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("the network log", func() {
	var site *rig.Site
	// network leaves out the late effects that may open the reply.
	network := func(filter args) string {
		GinkgoHelper()
		blocks := strings.Split(agent.Do("browser_network", filter), "\n\n")
		return blocks[len(blocks)-1]
	}
	// detail returns the headers and bodies of the newest request whose URL holds the text.
	detail := func(url string) string {
		GinkgoHelper()
		id, _, _ := strings.Cut(lineWith(network(args{"urlPattern": url, "limit": 1}), " → "), " ")
		return network(args{"id": id})
	}

	BeforeEach(func() {
		agent.Do("browser_clear_network", nil)
		site = visitSite(rig.Routes{
			"/":       rig.WithHeader("Set-Cookie", "session=cookie-canary; HttpOnly", rig.Page("<h1>Shop</h1>")),
			"/old":    rig.WithHeader("X-Hop", "first", http.RedirectHandler("/new", http.StatusFound)),
			"/new":    rig.WithHeader("X-Hop", "second", rig.Respond(200, "application/json", `{"moved":true}`)),
			"/broken": rig.WithHeader("Cache-Control", "no-store", rig.Respond(500, "application/json", `{"error":"price_missing"}`)),
			"/large":  rig.Respond(200, "text/plain", strings.Repeat("é", 1_000_000)),
			"/binary": rig.Respond(200, "application/octet-stream", strings.Repeat("\x00\xff", 500_000)),
			"/mute":   rig.Mute(),
			"/frame":  rig.Page(`<script>fetch('/from-frame').then(() => tell('frame'))</script>`),
			"/w.js":   rig.Respond(200, "text/javascript", `fetch('/from-worker').then(() => postMessage(1))`),
		})
	})

	It("has a row for each hop of a redirect, with that hop's headers", func() {
		agent.Evaluate(`fetch('/old').then(r => r.text())`)
		Expect(network(nil)).To(MatchRegexp(`GET /old → 302 fetch.*\n\d+ GET /new → 200 fetch`))
		Expect(detail("/old")).To(And(says("X-Hop: first"), omits("second", "moved")))
		Expect(detail("/new")).To(says("X-Hop: second", `Response body: {"moved":true}`))
	})

	It("filters, and says what it left out", func() {
		agent.Evaluate(`(async () => { await fetch('/new'); await fetch('/missing'); await fetch('/broken', {method: 'PUT'}) })()`)
		Expect(network(args{"status": "4xx"})).To(And(says("/missing"), omits("/broken", "/new")))
		Expect(network(args{"status": 500})).To(And(says("/broken"), omits("/missing")))
		Expect(network(args{"method": "put", "hostname": "localhost"})).To(And(says("/broken"), omits("/missing")))
		Expect(network(args{"hostname": "example.com"})).To(says("No match among 4 requests"))
		Expect(network(args{"limit": 1})).To(And(says("newest 1 of 4", "/broken"), omits("/new")))
		Expect(network(args{"urlPattern": "/new", "format": "full"})).To(says("< X-Hop: second"))
		Expect(agent.Fails("browser_network", args{"status": "teapot"})).To(says("teapot", "4xx"))
		Expect(agent.Fails("browser_network", args{"id": 999999})).To(says("999999"))
	})

	It("masks cookies, credentials and passwords, which still reach the server", func() {
		agent.Evaluate(`fetch('/login?password=url-' + 'canary', {method: 'POST', headers: {Authorization: 'Bearer header-' + 'canary'},
			body: JSON.stringify({user: 'ada', password: 'body-' + 'canary'})}).then(r => r.text())`)
		agent.Evaluate(`{ const form = new FormData(); form.set('password', 'form-' + 'canary'); fetch('/form', {method: 'POST', body: form}).then(r => r.text()) }`)
		Expect(site.Requests()).To(ContainElement("POST /login?password=url-canary"))
		Expect(detail("/login")).To(And(omits("canary"), says("Cookie: ", "session=***", "Bearer ***", `"user":"ada"`)))
		Expect(detail("/form")).To(And(omits("canary"), says(`name="password" ***`)))
		Expect(detail(`\d/$`)).To(And(omits("canary"), says("Set-Cookie: session=***; HttpOnly")))
		Expect(network(args{"format": "full"}) + agent.Do("browser_network_summary", nil) + agent.Do("browser_console", nil)).To(omits("canary"))
	})

	It("keeps a body that the page never read, after the page is gone", func() {
		agent.Evaluate(`fetch('/broken').then(r => r.status)`)
		agent.Navigate(site.URLAt("127.0.0.1", "/"))
		Expect(detail("/broken")).To(says(`{"error":"price_missing"}`))
	})

	It("gives the start of a large body, and the size of a binary one", func() {
		agent.Evaluate(`Promise.all(['/large', '/binary'].map(url => fetch(url).then(r => r.blob())))`)
		Expect(detail("/large")).To(And(fitsAClient(), says("the start of", "ééé")))
		Expect(detail("/binary")).To(says("1.0MB of binary data"))
	})

	It("includes cross-site frames, workers and WebSockets", func() {
		agent.Evaluate(`document.body.innerHTML = '<iframe src="` + site.URLAt("127.0.0.1", "/frame") + `"></iframe>';
			new Worker('/w.js').onmessage = () => tell('worker');
			new WebSocket('ws://' + location.host + '/socket').onclose = () => tell('socket'); 0`)
		site.Hears("frame", "worker", "socket")
		Eventually(network).WithArguments(args{}).Should(says("/from-frame → 404", "/from-worker → 404", "/socket → "))
	})

	It("sums up hosts, types, statuses and failures", func() {
		agent.Evaluate(`fetch('/mute'); Promise.all(['/new', '/broken'].map(url => fetch(url).then(r => r.text())))`)
		Expect(agent.Do("browser_network_summary", nil)).To(And(
			says("4 requests", "fetch ×3, document ×1", "200 ×2", "500 ×1", "pending ×1"), MatchRegexp(`Failed:\n\d+ GET /broken → 500`)))
	})

	It("is cleared for one agent, not for another", func() {
		other := workspace.Agent()
		other.Do("browser_list_tabs", nil)
		own := args{"tab": tabAt(site.URL("/")).ID}
		agent.Evaluate(`fetch('/new').then(r => r.text())`)
		Expect(other.Do("browser_network", own)).To(says("/new"))
		other.Do("browser_clear_network", own)
		Expect(other.Do("browser_network", own)).To(says("No requests."))
		Expect(network(nil)).To(says("/new"))
	})
})
