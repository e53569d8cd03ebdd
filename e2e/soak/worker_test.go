//go:build soak

package soak_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
	"porthole/harness/api"
)

// shop counts the browsers that come to it, and checks that none carries another workspace's cookie.
type shop struct {
	*rig.Site
	browsers atomic.Int64
}

const shopPage = rig.Page(`<title>Shop</title><h1 id=heading></h1><input aria-label=Note id=note><p id=saved></p>
	<button onclick="saved.textContent = 'Saved ' + note.value; console.log(note.value); fetch('/api?' + note.value)">Save</button>
	<script>heading.textContent = new URLSearchParams(location.search).get('token')</script>`)

func newShop() *shop {
	s := &shop{}
	s.Site = rig.Serve(rig.Routes{
		"/api": rig.Respond(http.StatusOK, "application/json", "{}"),
		"/": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			owner := r.URL.Query().Get("owner")
			if cookie, err := r.Cookie("owner"); err != nil {
				s.browsers.Add(1)
				http.SetCookie(w, &http.Cookie{Name: "owner", Value: owner})
			} else if cookie.Value != owner {
				s.Tell("workspace " + owner + " has the cookie of workspace " + cookie.Value)
			}
			shopPage.ServeHTTP(w, r)
		}),
	})
	return s
}

// worker is one workspace's agent. Everything that it writes carries a token with its number.
type worker struct {
	*soak
	number    int
	workspace *rig.Workspace
	agent     *rig.Agent
	random    *rand.Rand

	rounds, calls, failures int
	// killsBefore is the number of kills at the start of the last two rounds, the earlier first.
	killsBefore [2]int
}

var anyToken = regexp.MustCompile(`token-(\d+)-\d+`)

func newWorker(s *soak, number int) *worker {
	w := &worker{soak: s, number: number, workspace: s.home.Workspace(), random: rand.New(rand.NewPCG(*seed, uint64(number)))}
	w.agent = w.workspace.Agent()
	w.workspace.Run("trace", "stop").OK() // it would grow by every screenshot
	w.agent.Limit = 60 * time.Second
	return w
}

// work makes the calls, in at least this many browsers.
func (w *worker) work(ctx context.Context, calls, lifetimes int) {
	start := w.calls
	for lifetime := 1; lifetime <= lifetimes; lifetime++ {
		w.awaitTeardown()
		for worked := false; !worked || w.calls-start < calls*lifetime/lifetimes; {
			worked = w.round(ctx) || worked
		}
	}
}

func (w *worker) awaitTeardown() {
	// A killed harness has no workspaces.
	Eventually(w.workspace.BrowserState, 2*time.Minute, 200*time.Millisecond).Should(BeElementOf(api.BrowserNone, api.BrowserState("")))
}

type step struct {
	tool  string
	args  rig.Args
	shows string
}

// round fills the shop's form and reads the result in several ways. It may go
// wrong only if something was killed during it, or during the round before.
func (w *worker) round(ctx context.Context) (worked bool) {
	w.rounds++
	w.killsBefore = [2]int{w.killsBefore[1], w.killer.count()}
	token := fmt.Sprintf("token-%d-%d", w.number, w.rounds)
	steps := []step{
		{"browser_navigate", rig.Args{"url": w.shop.URL(fmt.Sprintf("/?owner=%d&token=%s", w.number, token))}, token},
		{"browser_fill", rig.Args{"selector": "label=Note", "value": token}, ""},
		{"browser_click", rig.Args{"selector": "text=Save"}, ""},
	}
	readings := []step{
		{"browser_evaluate", rig.Args{"expression": "saved.textContent"}, "Saved " + token},
		{"browser_snapshot", nil, "Saved " + token},
		{"browser_get_text", nil, "Saved " + token},
		{"browser_console", rig.Args{"clear": true}, token},
		{"browser_network", rig.Args{"urlPattern": "/api", "limit": 1}, token},
		{"browser_list_tabs", nil, token},
		{"browser_inspect", rig.Args{"selector": "#saved"}, "saved"},
		{"browser_screenshot", nil, ""},
	}
	for _, i := range w.random.Perm(len(readings))[:w.random.IntN(len(readings))+1] {
		steps = append(steps, readings[i])
	}
	for _, step := range steps {
		if wrong := w.call(ctx, step); wrong != "" {
			w.failures++
			Expect(w.killer.count()).To(BeNumerically(">", w.killsBefore[0]), "with nothing killed, %s in workspace %d gave: %s", step.tool, w.number, wrong)
			return false
		}
	}
	Expect(w.shop.Told()).To(BeEmpty())
	return true
}

// call returns the reply if it is not the right one. No kill excuses a hang or another workspace's answer.
func (w *worker) call(ctx context.Context, step step) (wrong string) {
	w.calls++
	w.killer.callBegins(ctx)
	reply, err := w.agent.Try(ctx, step.tool, step.args)
	Expect(err).NotTo(HaveOccurred(), "%s got no answer in workspace %d", step.tool, w.number)
	for _, token := range anyToken.FindAllStringSubmatch(reply.Text, -1) {
		Expect(token[1]).To(Equal(strconv.Itoa(w.number)), "another workspace's answer: %s", reply.Text)
	}
	if reply.Failed || !strings.Contains(reply.Text, step.shows) {
		return strconv.Quote(reply.Text)
	}
	return ""
}
