package tools_test

import (
	"bytes"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

var _ = Describe("The manual's examples", func() {
	It("opens the app, signs up, confirms and takes a screenshot", func() {
		site := rig.Serve(rig.Routes{
			"/": rig.Page(`<title>Larder</title><h1>Groceries, weekly</h1><a href=/join>Sign up</a>`),
			"/join": rig.Page(`<title>Join</title><form method=post action=/accounts>
				<label>Email <input type=email name=email required></label>
				<label>Password <input type=password name=password required></label>
				<label>Plan <select name=plan><option value=s>Small<option value=f>Family</select></label>
				<label><input type=checkbox name=terms required> I agree</label>
				<button>Create account</button></form>`),
			"/welcome": rig.Page(`<title>Welcome</title><body style="background:#0f0"><h1>Your account is ready</h1>`),
		})
		site.Handle("/accounts", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = r.ParseForm()
			site.Tell(r.PostForm.Encode())
			http.Redirect(w, r, "/welcome", http.StatusSeeOther)
		}))

		home := agent.Navigate(site.URL("/"))
		form := agent.Click(rig.RefIn(home, "Sign up"))
		agent.Fill(rig.RefIn(form, "Email"), "ada@example.test")
		agent.Fill(rig.RefIn(form, "Password"), "correct horse")
		agent.Fill(rig.RefIn(form, "Plan"), "Family")
		agent.Click(rig.RefIn(form, "I agree"))
		Expect(agent.Click(rig.RefIn(form, "Create account"))).To(says("/welcome", "Your account is ready"))
		hearsOnly(site, "email=ada%40example.test&password=correct+horse&plan=f&terms=on")

		picture, _, err := image.Decode(bytes.NewReader(agent.Call("browser_screenshot", nil).Image))
		Expect(err).NotTo(HaveOccurred())
		Expect(picture.Bounds().Size()).To(Equal(image.Pt(1280, 720)))
		red, green, _, _ := picture.At(640, 500).RGBA()
		Expect(int(green)-int(red)).To(BeNumerically(">", 0xe000), "the picture is not of the green confirmation page")
	})

	It("explains in two calls why the Buy button does nothing", func() {
		site := rig.Serve(rig.Routes{
			"/": rig.Page(`<h1>Cart</h1><button id=buy>Buy</button><script src=/cart.js></script>`),
			"/cart.js": rig.Respond(http.StatusOK, "text/javascript", `buy.onclick = async () => {
				const data = await (await fetch('/api/checkout', {method: 'POST'})).json();
				document.title = data.order.id;
			};`),
			"/api/checkout": rig.Respond(http.StatusInternalServerError, "application/json", `{"error":"price_missing"}`),
		})
		reply := agent.Click(rig.RefIn(agent.Navigate(site.URL("/")), "Buy"))
		Expect(lineWith(reply, "/api/checkout")).To(says("POST", "500", "price_missing"))
		Expect(reply).To(says("TypeError", "cart.js:3", "document.title = data.order.id"))
		Expect(reply).To(mentions("not change"))
	})

	It("reaches a dev server by the LAN IP that the instructions give", func() {
		address := lanAddress.FindString(agent.Session.InitializeResult().Instructions)
		site := rig.ServePage(`<script>tell(location.hostname)</script>`)
		agent.Navigate(site.URLAt(address, "/"))
		site.Hears(address)
	})
})
