package tools_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// Each of these waits 5 s for its element before it gives up, so they all run at once, in a tab each.
var _ = Describe("An action that cannot happen fails, names the cause and touches nothing", Ordered, ContinueOnFailure, func() {
	const field = `id=save oninput="tell('typed')"`
	cases := []struct {
		name, html, tool string
		more             args
		cause            string
	}{
		{"a covered button", save + cover, "browser_click", nil, "consent-banner"},
		{"a cover that the pointer itself raises",
			`<p onmouseover="document.body.append(t.content)">` + save + `</p><template id=t>` + cover + `</template>`,
			"browser_click", nil, "consent-banner"},
		{"a cover in a shadow root", save + `<chat-widget><template shadowrootmode=closed>` + cover + `</template></chat-widget>`,
			"browser_click", nil, "consent-banner|chat-widget"},
		{"a cover over the button's cross-site frame", `<iframe src="http://127.0.0.1:{{port}}/inner"></iframe>` + cover,
			"browser_click", nil, "consent-banner"},
		{"a transparent frame over the button", save + `<iframe id=advert style="position:fixed;inset:0;opacity:0"></iframe>`,
			"browser_click", nil, "advert"},
		{"a button behind a modal", save + `<dialog id=d aria-label="Session expired">Sign in</dialog><script>d.showModal()</script>`,
			"browser_click", nil, "dialog|modal"},
		{"a disabled button", `<fieldset disabled>` + save + `</fieldset>`, "browser_click", nil, "disabled"},
		{"a hidden button", `<div hidden>` + save + `</div>`, "browser_click", nil, "hidden|visible"},
		{"a button that takes no pointer", `<style>#save{pointer-events:none}</style>` + save, "browser_click", nil, "pointer"},
		{"a button beyond reach", `<style>#save{position:fixed;left:-500px}</style>` + save, "browser_click", nil, "outside|viewport|visible"},
		{"a button that is not there", `<p>Empty`, "browser_click", nil, "#save"},
		{"hovering over a covered button", save + cover, "browser_hover", nil, "consent-banner"},
		{"filling a read-only field", `<input readonly ` + field + `>`, "browser_fill", args{"value": "x"}, "read-?only"},
		{"filling a disabled select", `<select disabled ` + field + `><option>a<option>x</select>`, "browser_fill", args{"value": "x"}, "disabled"},
		{"typing into a disabled field", `<input autofocus oninput="tell('neighbour')"><input disabled ` + field + `>`,
			"browser_type", args{"text": "x"}, "disabled"},
		{"dragging to a place that is not there", save, "browser_drag", args{"to": "#bin"}, "#bin"},
	}
	sites := make([]*rig.Site, len(cases))
	replies := make([]rig.Reply, len(cases))

	BeforeAll(func() {
		var calls []*rig.Underway
		for i, c := range cases {
			sites[i] = rig.Serve(rig.Routes{"/": rig.Page(c.html), "/inner": rig.Page(save)})
			agent.Do("browser_new_tab", args{"url": sites[i].URL("/")})
			given := args{"selector": "#save", "tab": tabAt(sites[i].URL("/")).ID}
			for name, value := range c.more {
				given[name] = value
			}
			calls = append(calls, agent.Begin(c.tool, given))
		}
		for i, call := range calls {
			replies[i] = call.Wait()
		}
	})

	for i, c := range cases {
		It(c.name, func() {
			Expect(replies[i].Failure()).To(mentions(c.cause))
			Expect(sites[i].Told()).To(BeEmpty())
		})
	}
})
