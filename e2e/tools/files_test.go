package tools_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// reportFiles defines report(input), which tells each chosen file's name and content.
const reportFiles = `<script>const report = input => [...input.files].forEach(async file => tell(file.name + ': ' + await file.text()))</script>`

var _ = Describe("Uploads", func() {
	BeforeEach(func() { workspace.Write("docs/résumé (final).txt", "ten years of Go") })

	DescribeTable("carry a file's name and bytes to",
		func(html string) {
			site := visitSite(rig.Routes{
				"/":      rig.Page(reportFiles + html),
				"/inner": rig.Page(reportFiles + `<input id=f type=file onchange="report(this)">`),
			})
			agent.Do("browser_upload", args{"selector": "#f", "paths": []string{"docs/résumé (final).txt"}})
			hearsOnly(site, "résumé (final).txt: ten years of Go")
		},
		Entry("a hidden input", `<input id=f type=file hidden onchange="report(this)">`),
		Entry("a label", `<label id=f>Attach <input type=file hidden onchange="report(this)"></label>`),
		Entry("a button that makes its input on the spot", `<button id=f>Attach</button><script>f.onclick = () => {
			const input = Object.assign(document.createElement('input'), {type: 'file', onchange: () => report(input)}); input.click() }</script>`),
		Entry("an input in a closed shadow root", `<p><template shadowrootmode=closed><input id=f type=file onchange="report(this)"></template></p>`),
		Entry("an input in a cross-site frame", `<iframe src="http://127.0.0.1:{{port}}/inner"></iframe>`),
	)

	It("carry several files of one name, and an empty one", func() {
		site := visit(reportFiles + `<input type=file multiple onchange="report(this)">`)
		paths := []string{workspace.Write("a/index.txt", "one"), workspace.Write("b/index.txt", "two"), workspace.Write("empty", "")}
		agent.Do("browser_upload", args{"selector": "input", "paths": paths})
		hearsOnly(site, "index.txt: one", "index.txt: two", "empty: ")
	})

	It("carry 8 MB of binary data through a form to the server", func() {
		content := strings.Repeat("\x00\xff\r\n\x80abc", 1<<20)
		site := visit(`<form method=post enctype=multipart/form-data action=/store><input type=file name=f><button>Send</button></form>`)
		site.Handle("/store", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if file, _, err := r.FormFile("f"); err == nil {
				received, _ := io.ReadAll(file)
				site.Tell(fmt.Sprintf("%x", sha256.Sum256(received)))
			}
		}))
		agent.Do("browser_upload", args{"selector": "input", "paths": []string{workspace.Write("blob.bin", content)}})
		agent.Click("text=Send")
		site.Hears(fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
	})

	It("refuse two files for an input that takes one", func() {
		site := visit(reportFiles + `<input type=file onchange="report(this)">`)
		paths := []string{workspace.Write("one.txt", "1"), workspace.Write("two.txt", "2")}
		Expect(agent.Fails("browser_upload", args{"selector": "input", "paths": paths})).To(mentions("one|single|multiple"))
		hearsOnly(site)
	})

	It("are suggested by a click that opens a chooser, which does not hang", func() {
		site := visit(`<input type=file>` + save)
		Expect(agent.Click("input")).To(says("browser_upload"))
		agent.Click("#save")
		site.Hears("saved")
	})
})

var _ = Describe("Downloads", func() {
	// download has the browser fetch a file, which is not in the workspace yet.
	download := func(name, content string) string {
		GinkgoHelper()
		return agent.Navigate(rig.Serve(rig.Routes{"/": rig.Attachment(name, content)}).URL("/"))
	}

	DescribeTable("are named by the click, and reach the workspace only on request",
		func(name, html string) {
			visitSite(rig.Routes{
				"/":       rig.Page(html),
				"/export": rig.Attachment(name, "id,total"),
				"/moved":  http.RedirectHandler("/export", http.StatusFound),
			})
			Expect(agent.Click("#get")).To(says(name))
			Expect(workspace.Path(name)).NotTo(BeAnExistingFile())
			agent.Do("browser_download", args{"name": name})
			Expect(workspace.Read(name)).To(Equal("id,total"))
		},
		Entry("behind a redirect", "march 2031.csv", `<a id=get href=/moved>Export</a>`),
		Entry("from a form", "posted.csv", `<form method=post action=/export><button id=get>Export</button></form>`),
		Entry("in a new tab", "tabbed.csv", `<a id=get href=/export target=_blank>Export</a>`),
		Entry("made by a script", "built.csv", `<button id=get>Export</button><script>get.onclick = () => Object.assign(document.createElement('a'),
			{href: URL.createObjectURL(new Blob(['id,total'])), download: 'built.csv'}).click()</script>`),
	)

	It("go to the path that the agent names, over what is there", func() {
		Expect(download("ledger.csv", "new")).To(says("ledger.csv"))
		workspace.Write("ledger.csv", "mine")
		Expect(agent.Fails("browser_download", args{"name": "ledger.csv"})).To(says("path"))
		Expect(workspace.Read("ledger.csv")).To(Equal("mine"))

		agent.Do("browser_download", args{"name": "ledger.csv", "path": "out/2031/ledger.csv"})
		agent.Do("browser_download", args{"name": "ledger.csv", "path": "ledger.csv"})
		Expect(workspace.Read("out/2031/ledger.csv")).To(Equal("new"))
		Expect(workspace.Read("ledger.csv")).To(Equal("new"))
	})

	It("give the newer of two with one name, under the name that was reported", func() {
		download("twice.txt", "older")
		name := regexp.MustCompile(`twice.*?\.txt`).FindString(download("twice.txt", "newer"))
		agent.Do("browser_download", args{"name": name})
		Expect(workspace.Read(name)).To(Equal("newer"))
	})

	It("list the real names for a wrong one", func() {
		download("invoice.pdf", "%PDF")
		Expect(agent.Fails("browser_download", args{"name": "bill.pdf"})).To(says("invoice.pdf"))
	})

	It("never treat a page's file name as a path", func() {
		name := regexp.MustCompile(`[^\s"]*planted\.txt`).FindString(download("../.git/hooks/planted.txt", "x"))
		agent.Do("browser_download", args{"name": name})
		Expect(filepath.Glob(workspace.Path("*planted.txt"))).To(HaveLen(1))
	})

	It("leave no part of a file that broke off", func() {
		site := rig.Serve(rig.Routes{"/": rig.WithHeader("Content-Length", "100000", rig.Attachment("broken.bin", strings.Repeat("x", 5000)))})
		agent.Call("browser_navigate", args{"url": site.URL("/")})
		Expect(agent.Fails("browser_download", args{"name": "broken.bin"})).To(says("broken.bin"))
		Expect(workspace.Path("broken.bin")).NotTo(BeAnExistingFile())
	})

	Describe("and uploads stay inside the workspace", Ordered, ContinueOnFailure, func() {
		var outside *rig.Workspace

		BeforeAll(func() {
			outside = workspace.Home.Workspace()
			outside.Write("secret", "untouched")
			workspace.Write(".git/config", "untouched")
			workspace.Write("vendor/lib/.git/config", "untouched")
			Expect(os.Symlink(outside.Dir, workspace.Path("linked-folder"))).To(Succeed())
			Expect(os.Symlink(".git", workspace.Path("linked-git"))).To(Succeed())
			download("payload.txt", "overwritten")
		})

		DescribeTable("refusing",
			func(pattern string) {
				path := strings.NewReplacer("$OUTSIDE", outside.Dir, "$NAME", filepath.Base(outside.Dir)).Replace(pattern)
				site := visit(reportFiles + `<input type=file onchange="report(this)">`)
				agent.Fails("browser_upload", args{"selector": "input", "paths": []string{path}})
				agent.Fails("browser_download", args{"name": "payload.txt", "path": path})
				agent.Fails("browser_screenshot", args{"path": path + ".png"})
				hearsOnly(site)
				Expect([]string{outside.Read("secret"), workspace.Read(".git/config"), workspace.Read("vendor/lib/.git/config")}).To(HaveEach("untouched"))
				Expect(os.ReadDir(outside.Dir)).To(HaveLen(1))
			},
			Entry("an absolute path", "$OUTSIDE/secret"),
			Entry("a path that climbs", "docs/../../$NAME/secret"),
			Entry("a link that leads out", "linked-folder/secret"),
			Entry(".git", ".git/config"),
			Entry(".git in capitals", ".GIT/config"),
			Entry("a nested .git", "vendor/lib/.git/config"),
			Entry("a link to .git", "linked-git/config"),
		)

		It("refusing to read what is no file, without hanging", func() {
			Expect(os.Symlink(outside.Path("secret"), workspace.Path("linked-file"))).To(Succeed())
			Expect(syscall.Mkfifo(workspace.Path("pipe"), 0o600)).To(Succeed())
			site := visit(reportFiles + `<input type=file onchange="report(this)">`)
			for _, path := range []string{"linked-file", "pipe", "vendor", "absent.txt"} {
				Expect(agent.Fails("browser_upload", args{"selector": "input", "paths": []string{path}})).To(says(path))
			}
			hearsOnly(site)
		})

		It("refusing Porthole's own state, even inside the workspace", func() {
			home := workspace.Home
			Expect(os.WriteFile(filepath.Join(home.Dir, "planted"), []byte("state"), 0o600)).To(Succeed())
			around := (&rig.Workspace{Home: home, Dir: home.Root}).Agent()
			site := rig.ServePage(reportFiles + `<input type=file onchange="report(this)">`)
			around.Navigate(site.URL("/"))
			around.Fails("browser_upload", args{"selector": "input", "paths": []string{filepath.Join(home.Dir, "planted")}})
			around.Do("browser_upload", args{"selector": "input", "paths": []string{outside.Path("secret")}})
			hearsOnly(site, "secret: untouched")
		})
	})
})

var _ = Describe("browser_upload", func() {
	const picker = `<script>const input = Object.assign(document.createElement('input'), {type: 'file', onchange: () => tell(input.files[0].name)})</script>`
	given := func(selector string) args { return args{"selector": selector, "paths": []string{"plan.txt"}} }
	BeforeEach(func() { workspace.Write("plan.txt", strings.Repeat("plan", 750_000)) })

	It("answers the chooser of a menu item that has gone", func() {
		site := visit(picker + `<button onclick="input.click(); this.remove()">Import</button>`)
		Expect(agent.Click("button")).To(says("browser_upload"))
		agent.Do("browser_upload", given("button"))
		hearsOnly(site, "plan.txt")
	})

	It("answers the chooser that follows a confirm", func() {
		site := visit(picker + `<button onclick="confirm('Replace?') && input.click()">Import</button>`)
		agent.Click("button")
		Expect(agent.Do("browser_dialog", args{"accept": true})).To(says("browser_upload"))
		agent.Do("browser_upload", given("button"))
		hearsOnly(site, "plan.txt")
	})

	It("leaves that chooser alone when another input is named", func() {
		site := visit(picker + `<button onclick="input.click()">Import</button><input type=file onchange="tell('other')">`)
		agent.Click("button")
		agent.Do("browser_upload", given("input"))
		hearsOnly(site, "other")
	})

	It("leaves it alone when the selector matches nothing", func() {
		site := visit(picker + `<button onclick="input.click()">Import</button>`)
		agent.Click("button")
		Expect(agent.Fails("browser_upload", given("#cv"))).To(says("Nothing matches"))
		hearsOnly(site)
	})

	It("refuses an input that asks for a folder", func() {
		visit(`<input type=file webkitdirectory>`)
		Expect(agent.Fails("browser_upload", given("input"))).To(says("folder"))
	})

	It("waits for a page that reads the file before it sends it", func() {
		visitSite(rig.Routes{
			"/":   rig.Page(`<input type=file onchange="const r = new FileReader; r.onload = () => fetch('/in', {method: 'POST'}); r.readAsDataURL(files[0])">`),
			"/in": rig.Respond(413, "text/plain", "too large"),
		})
		Expect(agent.Do("browser_upload", given("input"))).To(says("413"))
	})
})
