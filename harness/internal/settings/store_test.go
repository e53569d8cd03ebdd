package settings

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"porthole/harness/api"
)

func storeWith(t *testing.T, own string) Store {
	store := NewStore(api.Home{Dir: t.TempDir()}, "w")
	g := NewWithT(t)
	g.Expect(os.MkdirAll(filepath.Dir(store.Own), 0o700)).To(Succeed())
	g.Expect(os.WriteFile(store.Own, []byte(own), 0o600)).To(Succeed())
	return store
}

func TestNoFilesMeansSafeDefaults(t *testing.T) {
	NewWithT(t).Expect(NewStore(api.Home{Dir: t.TempDir()}, "w").Load()).To(Equal(Settings{
		Uploads: true, Downloads: true,
		SuspendAfter: 10 * time.Second, TeardownAfter: 5 * time.Minute, UnattendedTeardownAfter: time.Hour,
	}))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := Defaults()
	want.StaySignedIn, want.Ports = true, []int{3000, 5173}
	for name, text := range map[string]string{
		"plain":              "stay_signed_in = true\nports = [3000, 5173]\n",
		"BOM and CRLF":       "\ufeffversion = 1\r\nstay_signed_in = true\r\nports = [3000, 5173]\r\n",
		"stray spaces":       "\n  stay_signed_in=true \t\n\n\tports =  [ 5173,3000, ]  ",
		"comments":           "# mine\nstay_signed_in = true # staging\nports = [\n  3000, # api\n  5173,\n]\n",
		"case and hyphens":   "Stay-Signed-In = true\nPORTS = [3000, 5173]",
		"values as if typed": "stay_signed_in = 'Yes'\nports = \"3000, 5173\"",
	} {
		NewWithT(t).Expect(storeWith(t, text).Load()).To(Equal(want), name)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"uploads = true\nstay_signedin = true":  `line 2: there is no setting "stay_signedin". Did you mean stay_signed_in?`,
		"colour = 1":                            `line 1: there is no setting "colour". The settings are stay_signed_in, ports`,
		"\r\n\r\nuploads = maybe":               "line 3: ",
		"ports = [\n1,\n]\nuploads = 'maybe'":   `line 4: uploads: "maybe" is neither true nor false`,
		"ports = [70000]":                       `line 1: ports: "70000" is not a port`,
		"allow = ['10.0.0.0/99']":               "line 1: allow: ",
		"uploads = true\nUploads = false":       "line 2: uploads is set on line 1 already",
		"uploads = true\n[browser]\nports = []": `line 2: "browser" is a section`,
		"max_browsers = 2":                      "line 1: max_browsers belongs in the other settings file",
		"version = 2":                           "line 1: the file's version is \"2\"",
		"\xff\xfeu\x00p\x00":                    "line 1: this is not UTF-8",
		strings.Repeat("#\n", maxFile):          "the file is larger than 16 KiB",
	} {
		store := storeWith(t, text)
		_, err := store.Load()
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(store.Own + ": " + want)))
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	for _, c := range [][3]string{
		{"ports", "5173, 3000 3000", "[3000, 5173]"},
		{"ports", "[3000,5173]", "[3000, 5173]"},
		{"ports", "", "[]"},
		{"allow", `["10.0.0.0/8", "db.internal:5432"]`, `["10.0.0.0/8", "db.internal:5432"]`},
		{"allow", "[fd00::1]:80,[fd00::2]", `["[fd00::1]:80", "[fd00::2]"]`},
		{" Stay-Signed-In", " ON ", "true"},
		{"teardown_after", "20 M", `"20m"`},
		{"teardown_after", "90m", `"1h30m"`},
		{"suspend_after", "250ms", `"250ms"`},
		{"image_source", `/a "b"\c`, `"/a \"b\"\\c"`},
	} {
		g, store := NewWithT(t), storeWith(t, "")
		g.Expect(store.Set(c[0], c[1])).To(Succeed())
		loaded, err := store.Load()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(loaded.Get(c[0])).To(WithTransform(Format, Equal(c[2])))
	}
}

func TestSetKeepsTheRestOfTheFile(t *testing.T) {
	g, store := NewWithT(t), storeWith(t, "# mine\nPorts = [\n  1,\n]\nuploads = false # for now\n")
	g.Expect(store.Set("ports", "2")).To(Succeed())
	g.Expect(store.Set("downloads", "no")).To(Succeed())
	g.Expect(os.ReadFile(store.Own)).To(BeEquivalentTo("# mine\nports = [2]\nuploads = false # for now\ndownloads = false\n"))
}

func TestSetSavesOnlyAFileThatLoads(t *testing.T) {
	const broken = "ports = [0]\n"
	g, store := NewWithT(t), storeWith(t, broken)
	g.Expect(store.Set("suspend_after", "10")).To(MatchError(ContainSubstring("give a number and a unit")))
	g.Expect(store.Set("uploads", "false")).To(MatchError(ContainSubstring("line 1: ports")))
	g.Expect(os.ReadFile(store.Own)).To(BeEquivalentTo(broken))
	g.Expect(store.Set("ports", "80")).To(Succeed())
}

func TestRacingSetsLoseNothing(t *testing.T) {
	g, store := NewWithT(t), storeWith(t, "")
	var writers sync.WaitGroup
	for key, value := range map[string]string{"uploads": "off", "downloads": "off", "ports": "80", "stay_signed_in": "on"} {
		writers.Go(func() { g.Expect(store.Set(key, value)).To(Succeed()) })
	}
	writers.Wait()
	want := Defaults()
	want.Uploads, want.Downloads, want.Ports, want.StaySignedIn = false, false, []int{80}, true
	g.Expect(store.Load()).To(Equal(want))
}

// In any file that loads, setting one key changes that setting and no other.
func checkEditIsLocal(t *testing.T, text string) (loads bool) {
	before, err := parseDocument(text)
	want := Defaults()
	if err != nil || before.apply(&want, false) != nil {
		return false
	}
	g := NewWithT(t)
	want.Ports = []int{7}
	edited, err := before.with("ports", want.Ports)
	g.Expect(err).NotTo(HaveOccurred())
	after, err := parseDocument(edited)
	g.Expect(err).NotTo(HaveOccurred(), "%q", text)
	got := Defaults()
	g.Expect(after.apply(&got, false)).To(Succeed(), "%q", text)
	g.Expect(got).To(Equal(want), "%q", text)
	return true
}

func TestEditsAreLocal(t *testing.T) {
	pieces := []string{"", "# ports = [9]", "uploads = false", "ports = [\n1, # ]\n2]", "allow = \"\"\"\n10.0.0.1\n\"\"\"", "'downloads' = 0", "]"}
	random, loaded := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		var text strings.Builder
		for _, i := range random.Perm(len(pieces))[:random.IntN(len(pieces))] {
			fmt.Fprint(&text, pieces[i], []string{"\n", "\r\n", " \n\n"}[random.IntN(3)])
		}
		if checkEditIsLocal(t, text.String()) {
			loaded++
		}
	}
	NewWithT(t).Expect(loaded).To(BeNumerically(">", 100))
}

func FuzzEditsAreLocal(f *testing.F) {
	f.Add("\ufeff# a\r\nports = [\n1]\nallow = 'a.b'")
	f.Fuzz(func(t *testing.T, text string) { checkEditIsLocal(t, text) })
}
