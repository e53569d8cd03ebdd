package tools_test

import (
	"fmt"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("Two agents in one workspace", func() {
	var (
		site   *rig.Site
		second *rig.Agent
	)

	BeforeEach(func() {
		site = visit(`<input aria-label=Note id=note><button id=add onclick="requestAnimationFrame(() => tell(location.search + note.value))">Add</button>
			<button id=ask onclick="confirm('Mine alone?')">Ask</button><button id=fail onclick="fetch('/broken')">Fail</button>`)
		agent.Navigate(site.URL("/?first"))
		second = workspace.Agent()
		second.Navigate(site.URL("/?second"))
	})

	It("get a tab each, and see each other's", func() {
		Expect(tabs(agent)).To(ConsistOf(HaveField("URL", site.URL("/?first")), HaveField("URL", site.URL("/?second"))))
		Expect(agent.Evaluate("location.search")).To(says("?first"))
		Expect(second.Evaluate("location.search")).To(says("?second"))
	})

	It("run different flows at once, and neither redirects the other", func() {
		var expected []any
		var flows sync.WaitGroup
		for name, each := range map[string]*rig.Agent{"first": agent, "second": second} {
			notes := make([]string, 8)
			for i := range notes {
				notes[i] = fmt.Sprintf(" %s %d", name, i)
				expected = append(expected, "?"+name+notes[i])
			}
			flows.Go(func() {
				defer GinkgoRecover()
				for _, note := range notes {
					each.Do("browser_type", args{"selector": "#note", "text": note, "clear": true})
					each.Click("#add")
				}
				Expect(each.Call("browser_screenshot", nil).Image).NotTo(BeEmpty())
			})
		}
		flows.Wait()
		hearsOnly(site, expected...)
	})

	It("keep their effects to themselves", func() {
		Expect(second.Click("#fail")).To(says("/broken"))
		Expect(agent.Click("#add")).To(omits("/broken"))
	})

	It("are not held up by each other's dialog", func() {
		second.Click("#ask")
		Expect(agent.Click("#add")).To(omits("Mine alone?"))
		site.Hears("?first")
	})

	It("are told when the other closes their tab, and click nothing in its stead", func() {
		second.Do("browser_close_tab", args{"id": tabAt("?first").ID})
		Expect(agent.Fails("browser_click", args{"selector": "#add"})).To(mentions("closed"))
		hearsOnly(site)
	})
})

var _ = Describe("Calls on one tab", func() {
	It("keep their order", func() {
		site := visit(`<button id=first disabled onclick="order.push(id)">1</button><button id=second onclick="tell([...order, id])">2</button>
			<script>const order = []</script>`)
		agent.Evaluate(`void setTimeout(() => first.disabled = false, 900)`)
		first := agent.Begin("browser_click", args{"selector": "#first"})
		Consistently(first.Done(), "300ms").ShouldNot(BeClosed())
		agent.Click("#second")
		first.Wait().OK()
		hearsOnly(site, "first,second")
	})
})

var _ = Describe("Two workspaces", func() {
	It("share no cookie, storage, tab or forwarded port", func() {
		private := rig.ServePage(`<title>Private</title>`)
		site := visit(`<script>const state = () => tell(document.cookie.includes('who=ada') + ' ' + localStorage.who)</script>`)
		agent.Evaluate(`document.cookie = 'who=ada'; localStorage.who = 'ada'; state()`)
		agent.Navigate(private.URL("/"))

		stranger := workspace.Home.Workspace().Agent()
		stranger.Navigate(site.URL("/"))
		stranger.Evaluate(`state(), fetch('` + private.URL("/stranger") + `', {mode: 'no-cors'}).catch(() => tell('refused'))`)
		hearsOnly(site, "true ada", "false undefined", "refused")
		Expect(private.Requests()).To(ConsistOf("GET /"))
		Expect(tabs(stranger)).To(ConsistOf(HaveField("URL", site.URL("/"))))
	})
})
