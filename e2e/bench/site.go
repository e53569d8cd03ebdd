//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"porthole/e2e/internal/rig"
)

// manualPage is the large real page: the reference of git-config, from Debian's git-doc.
const manualPage = "/usr/share/doc/git-doc/git-config.html"

const signUpForm = `<title>Larder</title><header><a href=/>Larder</a> <a href=/plans>Plans</a> <a href=/help>Help</a></header>
<main><h1>Join Larder</h1><p>Fresh groceries every week. Cancel whenever you like.</p>
<form id=join>
<p><input name=name aria-label="Your name"><p><input name=email aria-label=Email>
<p><input name=town aria-label=Town><p><input name=password type=password aria-label=Password>
<p><input name=terms type=checkbox aria-label="I agree"><p><button aria-label="Sign up">Sign up</button></form>
<button aria-label="Add one" onclick="basket.value++">Add one</button> <output id=basket>0</output><p id=outcome></main>
<script>join.onsubmit = async event => {
	event.preventDefault();
	await fetch('/tell', {method: 'POST', body: [...new FormData(join).values()].join('|')});
	outcome.textContent = 'Your account is ready';
}</script>`

// controls gives every tool something to work on.
const controls = `<div id=controls><button id=add onclick="basket.value++">Add one</button> <output id=basket>0</output>
<input id=note aria-label=Note> <input id=file type=file> <a id=export href=/bytes/1000>Export</a>
<button id=ask onclick="confirm('Sure?')">Ask</button> <b id=card draggable=true>Card</b>
<b id=bin ondragover="event.preventDefault()" ondrop="basket.value++">Bin</b></div>`

// site serves the pages, and passes on what they report.
type site struct {
	*http.ServeMux
	reports chan string
}

func newSite() *site {
	s := &site{ServeMux: http.NewServeMux(), reports: make(chan string, 16)}
	s.Handle("/{$}", rig.Page(signUpForm))
	s.Handle("/small", rig.Page(controls+`<h1>Small</h1><p>One paragraph.`))
	s.HandleFunc("/large", func(w http.ResponseWriter, r *http.Request) {
		rig.Page(controls+string(got(os.ReadFile(manualPage)))).ServeHTTP(w, r)
	})
	s.HandleFunc("/rows/{n}", func(w http.ResponseWriter, r *http.Request) { rig.Page(orders(size(r))).ServeHTTP(w, r) })
	s.HandleFunc("/elements/{n}", func(w http.ResponseWriter, r *http.Request) {
		rig.Page(controls+orders(size(r)/elementsInARow)).ServeHTTP(w, r)
	})
	s.HandleFunc("/bytes/{n}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename=export.bin")
		_, _ = io.CopyN(w, zeros{}, int64(size(r)))
	})
	s.HandleFunc("/tell", func(_ http.ResponseWriter, r *http.Request) { s.reports <- string(got(io.ReadAll(r.Body))) })
	s.HandleFunc("/count", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, "received ", got(io.Copy(io.Discard, r.Body)))
	})
	return s
}

func size(r *http.Request) int { return got(strconv.Atoi(r.PathValue("n"))) }

const elementsInARow = 6

func orders(rows int) string {
	var page strings.Builder
	page.WriteString(`<h1>Deliveries</h1><table><tr><th>Order<th>Household<th>Amount<th>Details`)
	for i := range rows {
		fmt.Fprintf(&page, `<tr><td>%d<td>Household %d<td>%.2f<td><a href=/orders/%[2]d>View</a>`, 5000+i, i, float64(i)*3.17)
	}
	return page.String() + `</table>`
}

func (s *site) nextReport() string {
	select {
	case report := <-s.reports:
		return report
	case <-time.After(time.Minute):
		panic("the page reported nothing")
	}
}

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}
