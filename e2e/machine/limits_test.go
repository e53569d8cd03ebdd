package machine_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// Chromium alone would let this page keep its 5 GiB.
const glutton = `<script>
	const hoard = [];
	const eat = () => { if (hoard.push(new Uint8Array(256 << 20).fill(1)) < 20) setTimeout(eat) };
</script><button onclick="tell('eating'); eat()">Eat</button>`

var _ = It("ends the tab of a page that eats memory, and no other", func() {
	agent := rig.NewHome().Workspace().Agent()
	site := rig.Serve(rig.Routes{"/": rig.Page(glutton), "/modest": rig.Page("<script>var note = 'still here'</script>")})
	agent.Navigate(site.URL("/modest"))
	agent.Do("browser_new_tab", rig.Args{"url": site.URLAt("127.0.0.1", "/")})
	agent.Call("browser_click", rig.Args{"selector": "button"})
	site.Hears("eating")

	Eventually(func() string { return agent.Call("browser_evaluate", rig.Args{"expression": "hoard.length"}).Text }, "3m", "200ms").
		Should(ContainSubstring("crashed"))
	Expect(agent.Do("browser_evaluate", rig.Args{"expression": "note", "tab": 1})).To(ContainSubstring("still here"))
})
