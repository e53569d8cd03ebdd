package tools_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

func step(action, selector, value string) args {
	given := args{"action": action}
	if selector != "" {
		given["selector"] = selector
	}
	if value != "" {
		given["value"] = value
	}
	return given
}

var _ = Describe("browser_steps", func() {
	var site *rig.Site

	BeforeEach(func() {
		site = visitSite(rig.Routes{
			"/": rig.Page(`<form action=/review><input name=name aria-label=Name><input name=town aria-label=Town>
				<select name=size aria-label=Size><option>S<option>L</select><button hidden></button></form>
				<button onclick="confirm('Start over?')">Reset</button>` + save),
			"/review": rig.Page(`<style>#save{display:none} p:hover #save{display:inline}</style><p><span>Actions</span> ` + save + `</p>
				<script>save.addEventListener('click', () => setTimeout(() => document.body.append('Order placed'), 400))</script>`),
		})
	})

	It("runs a flow of every action across two pages", func() {
		reply := agent.Do("browser_steps", args{"steps": []args{
			step("fill", "label=Name", "Ada"),
			step("fill", "label=Size", "L"),
			step("type", "label=Town", "Bath"),
			step("press_key", "", "Enter"),
			step("hover", "text=Actions", ""),
			step("click", "#save", ""),
			step("wait_for", "text=Order placed", ""),
		}})
		Expect(reply).To(says("/review", "Order placed"))
		Expect(site.Requests()).To(ContainElement("GET /review?name=Ada&town=Bath&size=L"))
		hearsOnly(site, "saved")
	})

	It("stops at the first failure, and says which step it was", func() {
		reply := agent.Fails("browser_steps", args{"steps": []args{
			step("fill", "label=Name", "Ada"), step("fill", "label=Size", "XXL"), step("click", "#save", ""),
		}})
		Expect(reply).To(And(mentions(`step 2\b`), says("XXL")))
		agent.Evaluate(`tell(document.forms[0].name.value)`)
		hearsOnly(site, "Ada")
	})

	It("stops at a question from the page", func() {
		reply := agent.Call("browser_steps", args{"steps": []args{step("click", "text=Reset", ""), step("click", "#save", "")}})
		Expect(reply.Text).To(says("Start over?"))
		agent.Do("browser_dialog", args{"accept": false})
		hearsOnly(site)
	})

	It("runs no step of a list with an unknown action", func() {
		reply := agent.Fails("browser_steps", args{"steps": []args{step("click", "#save", ""), step("tickle", "#save", "")}})
		Expect(reply).To(says("tickle", "press_key"))
		hearsOnly(site)
	})
})

var _ = Describe("browser_steps loses nothing of a step", func() {
	run := func(steps ...args) string { return agent.Call("browser_steps", args{"steps": steps}).Text }

	It("whose value a later one wipes", func() {
		visit(`<input id=city aria-label=City><input id=zip aria-label=Zip><select onchange="city.value = ''"><option>-<option>NZ</select>`)
		Expect(run(step("fill", "#city", "Paris"), step("fill", "#zip", "1"), step("fill", "#zip", "75"), step("fill", "select", "NZ"))).
			To(And(says(`The page has changed textbox "City" since, to "".`), omits(`changed textbox "Zip"`)))
	})

	It("before one that fails", func() {
		visit(`<button id=check onclick="this.after('Email is taken')">Check</button>`)
		Expect(run(step("click", "#check", ""), step("fill", "#check", "x"))).To(says("Step 2 of 2 failed", `+ "Email is taken"`))
	})

	It("whose request is still open", func() {
		visitSite(rig.Routes{"/": rig.Page(`<button id=send onclick="fetch('/report')">Send</button>` + save), "/report": rig.Mute()})
		Expect(run(step("click", "#send", ""), step("click", "#save", ""))).To(mentions("pending.*/report"))
	})
})
