package profile

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/proc"
	"porthole/e2e/internal/rig"
)

const shopScript = `<script>
	const done = request => new Promise(resolve => request.onsuccess = request.oncomplete = () => resolve(request.result));
	async function store() {
		const opening = indexedDB.open("shop");
		opening.onupgradeneeded = () => opening.result.createObjectStore("things");
		return (await done(opening)).transaction("things", "readwrite").objectStore("things");
	}
	async function put(key, value) {
		const things = await store();
		things.put(value, key);
		await done(things.transaction);
	}
</script>`

// login is what a visitor holds in each place where a site can keep a token.
type login struct{ Session, Lasting, Local, Indexed string }

func everywhere(token string) login { return login{token, token, token, token} }

// shop is a site whose server hears from each visitor what that visitor holds.
type shop struct{ *rig.Site }

func openShop() shop {
	return shop{rig.Serve(rig.Routes{
		"/sign-in": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			token := r.URL.RawQuery
			http.SetCookie(w, &http.Cookie{Name: "session", Value: token, HttpOnly: true})
			http.SetCookie(w, &http.Cookie{Name: "lasting", Value: token, MaxAge: 3600, Secure: true, SameSite: http.SameSiteLaxMode})
			rig.Page(shopScript+`<script>
				const token = location.search.slice(1);
				localStorage.token = token;
				put("token", token).then(() => tell("signed in " + token));
			</script>`).ServeHTTP(w, r)
		}),
		"/account": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			cookie := func(name string) string {
				if cookie, err := r.Cookie(name); err == nil {
					return cookie.Value
				}
				return ""
			}
			rig.Page(shopScript+fmt.Sprintf(`<script>
				store().then(things => done(things.get("token"))).then(Indexed =>
					tell(location.search + JSON.stringify({Session: %q, Lasting: %q, Local: localStorage.token, Indexed})));
			</script>`, cookie("session"), cookie("lasting"))).ServeHTTP(w, r)
		}),
	})}
}

func (s shop) signIn(agent *rig.Agent) (token string) {
	GinkgoHelper()
	token = rand.Text()
	agent.Navigate(s.URL("/sign-in?" + token))
	s.Hears("signed in " + token)
	return token
}

// visit returns what the browser holds, and the tool's reply.
func (s shop) visit(agent *rig.Agent) (held login, reply string) {
	GinkgoHelper()
	visit := "?" + rand.Text()
	reply = agent.Navigate(s.URL("/account" + visit))
	var reports []string
	Eventually(s.Told).Should(ContainElement(HavePrefix(visit), &reports))
	Expect(json.Unmarshal([]byte(strings.TrimPrefix(reports[0], visit)), &held)).To(Succeed())
	return held, reply
}

func (s shop) login(agent *rig.Agent) login {
	GinkgoHelper()
	held, _ := s.visit(agent)
	return held
}

// killEverything gives neither the harness nor any machine the chance to save.
func killEverything(home *rig.Home, harness int) {
	GinkgoHelper()
	for _, pid := range append([]int{harness}, proc.Descendants(harness)...) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	Eventually(func() int { return home.Run("status").Code }).ShouldNot(BeZero())
}

// filesUnder returns the content of each regular file, by its path.
func filesUnder(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, err := os.ReadFile(path); err == nil {
				files[path] = string(content)
			}
		}
		return nil
	})
	return files
}

func profiles(home *rig.Home) string { return filepath.Join(home.Dir, "browser-profiles") }

func onlyFile(pattern ...string) string {
	GinkgoHelper()
	found, err := filepath.Glob(filepath.Join(pattern...))
	Expect(found, err).To(HaveLen(1))
	return found[0]
}
