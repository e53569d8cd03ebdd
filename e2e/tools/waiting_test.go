package tools_test

import (
	"io"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

func slowText(text string) http.Handler {
	return rig.After(120*time.Millisecond, rig.Respond(http.StatusOK, "text/plain", text))
}

func endlessStream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, "data: hello\n\n")
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

var _ = Describe("Waiting for started work", func() {
	const helpers = `<p id=out></p><script>
		const show = text => out.textContent = text, get = path => fetch(path).then(answer => answer.text())</script>`
	serve := func(html string) *rig.Site {
		return rig.Serve(rig.Routes{
			"/":         rig.Page(helpers + html),
			"/first":    slowText("/result"),
			"/result":   slowText("Parcel delivered"),
			"/page":     rig.After(120*time.Millisecond, rig.Page(helpers+`<script>get('/result').then(show)</script>`)),
			"/chunk.js": rig.After(120*time.Millisecond, rig.Respond(http.StatusOK, "text/javascript", `export default 'Parcel delivered'`)),
			"/stream":   http.HandlerFunc(endlessStream),
			"/mute":     rig.Mute(),
		})
	}
	clickRunning := func(script string) string {
		agent.Navigate(serve(`<button onclick="` + script + `">Go</button>`).URL("/"))
		return agent.Click("button")
	}
	work := []TableEntry{
		Entry("two requests in a row", `get('/first').then(get).then(show)`),
		Entry("an XMLHttpRequest", `const r = new XMLHttpRequest(); r.onload = () => show(r.response); r.open('GET', '/result'); r.send()`),
		Entry("a debounced request", `setTimeout(() => get('/result').then(show), 80)`),
		Entry("a timer after a request", `get('/result').then(text => setTimeout(show, 40, text))`),
		Entry("a lazy module", `import('/chunk.js').then(module => show(module.default))`),
		Entry("two animation frames", `requestAnimationFrame(() => requestAnimationFrame(() => show('Parcel delivered')))`),
		Entry("a scheduler's message", `const c = new MessageChannel(); c.port1.onmessage = () => get('/result').then(show); c.port2.postMessage(0)`),
		Entry("a picture", `Object.assign(new Image, {src: '/result'}).onerror = () => show('Parcel delivered')`),
		Entry("idle time", `requestIdleCallback(() => get('/result').then(show), {timeout: 100})`),
		Entry("a fade that a script draws", `const end = Date.now() + 200; (function step() {
			out.style.opacity = 0.5 + Math.random() / 2; Date.now() < end ? requestAnimationFrame(step) : show('Parcel delivered') })()`),
		Entry("a new worker", `(new Worker(URL.createObjectURL(new Blob(['postMessage(0)'])))).onmessage = () => show('Parcel delivered')`),
		Entry("IndexedDB", `indexedDB.open('parcels').onupgradeneeded = ({target}) => {
			target.result.createObjectStore('state').put('Parcel delivered', 1)
			target.onsuccess = () => target.result.transaction('state').objectStore('state').get(1).onsuccess = e => show(e.target.result) }`),
		Entry("a navigation after a request, to a page that fetches", `get('/first').then(() => location.href = '/page')`),
	}

	DescribeTable("a click's reply shows the outcome of", func(script string) {
		Expect(clickRunning(script)).To(says("Parcel delivered"))
	}, work)

	DescribeTable("a navigation's reply shows the outcome of", func(script string) {
		Expect(agent.Navigate(serve(`<script>` + script + `</script>`).URL("/"))).To(says("Parcel delivered"))
	}, work[:5])

	DescribeTable("a click is not held up by",
		func(script string) {
			Expect(clickRunning(script + `; show('Started')`)).To(And(says("Started"), Not(mentions("pending|still|/mute|/stream"))))
		},
		Entry("an event stream", `new EventSource('/stream')`),
		Entry("a stream read with fetch", `fetch('/stream').then(answer => answer.body.getReader().read())`),
		Entry("a beacon", `navigator.sendBeacon('/mute')`),
		Entry("a tracker's pixel", `new Image().src = '/mute'`),
		Entry("polling", `setInterval(() => get('/first'), 50)`),
		Entry("a long timer", `setTimeout(show, 60000, 'Late')`),
		Entry("an endless animation", `out.animate({opacity: [0, 1]}, {duration: 300, iterations: Infinity})`),
		Entry("an animation that keeps restarting", `(function again() { out.animate({opacity: [0, 1]}, 200).onfinish = again })()`),
		Entry("a loop of animation frames", `(function draw() { requestAnimationFrame(draw) })()`),
	)

	Describe("with a worker", func() {
		BeforeEach(func() {
			agent.Navigate(serve(`<script>const worker = new Worker(URL.createObjectURL(new Blob([
				'onmessage = ({data}) => { for (const end = Date.now() + data; Date.now() < end;); postMessage(0) }; postMessage(0)'])))
				let answers = 0; worker.onmessage = () => show('Answer ' + answers++)</script>
				<button id=brief onclick="worker.postMessage(60)">Go</button><button id=long onclick="worker.postMessage(1e6)">Go</button>`).URL("/"))
			agent.WaitFor("Answer 0")
		})

		It("shows its answer", func() {
			Expect(agent.Click("#brief")).To(And(says(`+ "Answer 1"`), omits("Still")))
		})

		It("names it while it runs on, and only for the click that set it going", func() {
			Expect(agent.Click("#long")).To(says("Still running: a worker"))
			Expect(agent.Click("#brief")).To(omits("Still"))
		})
	})

	It("waits for a polled address when it is fetched after a write", func() {
		agent.Navigate(serve(`<button onclick="fetch('/first', {method: 'POST'}).then(() => get('/result')).then(show)">Go</button>`).URL("/"))
		agent.Evaluate(`get('/result').then(() => get('/result')).then(() => get('/first'))`)
		Expect(agent.Click("button")).To(says("Parcel delivered"))
	})

	It("does not wait for a long poll's next round, whose address is new", func() {
		agent.Navigate(serve(`<button onclick="fetch('/first', {method: 'POST'}).then(() => { get('/mute?t=Zq-b'); show('Sent') })">Go</button>`).URL("/"))
		agent.Evaluate(`void get('/mute?t=Nx_a')`)
		Eventually(func() string { return agent.Do("browser_network", nil) }).Should(says("Nx_a"))
		Expect(agent.Click("button")).To(And(says("Sent"), omits("/mute")))
	})

	It("names an answer whose body has not ended", func() {
		visitSite(rig.Routes{
			"/": rig.Page(`<button onclick="fetch('/report').then(answer => answer.text())">Go</button>`),
			"/report": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				rig.Respond(http.StatusOK, "text/csv", "total,").ServeHTTP(w, r)
				_ = http.NewResponseController(w).Flush()
				<-r.Context().Done()
			}),
		})
		Expect(agent.Click("button")).To(says("Still", "/report"))
	})

	It("does not wait for a request that the click did not start", func() {
		agent.Navigate(serve(`<button onclick="show('Started')">Go</button>`).URL("/"))
		agent.Evaluate(`void get('/mute')`)
		Expect(agent.Click("button")).To(And(says("Started"), omits("/mute")))
	})

	It("names a request that is still pending, and opens the next reply with its failure", func() {
		gate := make(chan struct{})
		site := visitSite(rig.Routes{
			"/":       rig.Page(`<button onclick="fetch('/report').then(answer => answer.text()).then(tell)">Go</button>`),
			"/report": rig.Gated(gate, rig.Respond(http.StatusGatewayTimeout, "text/plain", "upstream gave up")),
		})
		Expect(agent.Click("button")).To(says("/report"))
		close(gate)
		site.Hears("upstream gave up")
		Expect(agent.Evaluate(`'the' + 'answer'`)).To(MatchRegexp(`(?s)/report.*504.*theanswer`))
		Expect(agent.Evaluate(`1`)).To(omits("/report"))
	})

	It("returns a usable page whose frame, image and script never arrive", func() {
		site := serve(save + `<iframe src=/mute?frame></iframe><img src=/mute?image><script async src=/mute?script></script>`)
		agent.Click(rig.RefIn(agent.Navigate(site.URL("/")), "Save"))
		hearsOnly(site, "saved")
	})

	It("returns a usable page whose HTML never ends", func() {
		site := rig.Serve(rig.Routes{"/": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			rig.Page(save).ServeHTTP(w, r)
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		})})
		agent.Click(rig.RefIn(agent.Navigate(site.URL("/")), "Save"))
		hearsOnly(site, "saved")
	})
})

var _ = Describe("browser_wait_for", func() {
	DescribeTable("returns once it is so, and not before",
		func(given args, html, change string) {
			visitSite(rig.Routes{"/": rig.Page(html), "/ready": rig.Page(`<p>Ready now`)})
			waiting := agent.Begin("browser_wait_for", given)
			Consistently(waiting.Done(), 100*time.Millisecond).ShouldNot(BeClosed())
			agent.Evaluate(`void (` + change + `)`)
			waiting.Wait().OK()
		},
		Entry("text appears", args{"text": "Ready now"}, `<p id=p>Ready <b id=b>soon</b>`, `b.firstChild.data = 'now'`),
		Entry("text goes", args{"text": "Saving", "gone": true}, `<p id=p>Saving…`, `p.hidden = true`),
		Entry("a style sheet shows an element", args{"selector": ".toast"},
			`<style id=s>.toast{display:none}</style><p class=toast>Sent`, `s.sheet.deleteRule(0)`),
		Entry("an element goes", args{"selector": "progress", "gone": true}, `<progress id=p></progress>`, `p.remove()`),
		Entry("text appears in a closed shadow root", args{"text": "Ready now"},
			`<p id=p></p><script>const root = p.attachShadow({mode: 'closed'})</script>`, `root.append('Ready now')`),
		Entry("text appears in a new cross-site frame", args{"text": "Ready now"}, `<iframe id=f></iframe>`,
			`f.src = '//127.0.0.1:' + location.port + '/ready'`),
		Entry("text appears on the next page", args{"text": "Ready now"}, `<script>'Ready now'</script>`, `location.href = '/ready'`),
	)

	It("returns at once for what is so already", func() {
		visit(`<p>Ready`)
		agent.Do("browser_wait_for", args{"text": "Ready"})
		agent.Do("browser_wait_for", args{"selector": ".spinner", "gone": true})
	})

	It("fails after its timeout, and names what it waited for", func() {
		visit(`<p hidden>Approved`)
		Expect(agent.Fails("browser_wait_for", args{"text": "Approved", "timeout": 200})).To(says("Approved"))
	})
})

var _ = It("A fetch whose body the page never reads is not called pending", func() {
	visitSite(rig.Routes{
		"/": rig.Page(`<button onclick="fetch('/save').then(() => this.after('Saved'))">Go</button>`),
		"/save": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			_, _ = w.Write([]byte("ok"))
		}),
	})
	Expect(agent.Click("button")).To(And(says("Saved"), omits("pending")))
})

var _ = It("A worker's script holds no reply up", func() {
	site := visitSite(rig.Routes{
		"/":     rig.Page(`<button onclick="window.worker = new Worker('/w.js'); worker.onmessage = event => tell(event.data)">Start</button>`),
		"/w.js": rig.Respond(200, "text/javascript", `postMessage('running')`),
	})
	Expect(agent.Click("button")).To(omits("pending"))
	site.Hears("running")
})
