package mask

import (
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for in, want := range map[string]string{
		"https://ada:hunter2@example.com/a@b":                        "https://ada:***@example.com/a@b",
		"/login?user=ada&Password=hunter2&next=/":                    "/login?user=ada&Password=***&next=/",
		"user%5Bpassword%5D=hunter2&user%5Bpw%5D=x":                  "user%5Bpassword%5D=***&user%5Bpw%5D=***",
		`{"email":"a@b.c","newPassword": "hun\"ter2","n":1}`:         `{"email":"a@b.c","newPassword": "***","n":1}`,
		`{"pass":1234,"pwd":"cut sho`:                                `{"pass":***,"pwd":"***`,
		`{"variables":"{\"password\":\"hun\\\"ter2\",\"a\":1}"}`:     `{"variables":"{\"password\":\"***\",\"a\":1}"}`,
		`{"query":"mutation{login(password: \"hunter2\")}"}`:         `{"query":"mutation{login(password: \"***\")}"}`,
		`{user: "ada", password: 'hunter2'}`:                         `{user: "ada", password: '***'}`,
		`{"Authorization":"Bearer abc"}`:                             `{"Authorization":"***"}`,
		"form-data; name=\"password\"\r\n\r\nhunter2\r\n--x":         "form-data; name=\"password\"\r\n\r\n***\r\n--x",
		`<wsse:Password Type="text">hunter2</wsse:Password>`:         `<wsse:Password Type="text">***</wsse:Password>`,
		`{"error":"Wrong password","passengers":"2","bypass":"yes"}`: "",
		"http://localhost:5173/@vite/client?compass=north":           "",
		`{"password":"","errors":{"password":["too short"]}}`:        "",
	} {
		if want == "" {
			want = in
		}
		if got := Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestHeader(t *testing.T) {
	for _, c := range [][3]string{
		{"Cookie", "sid=abc==; theme=dark; bare", "sid=***; theme=***; ***"},
		{"set-cookie", "sid=abc; Path=/; HttpOnly", "sid=***; Path=/; HttpOnly"},
		{"Authorization", "Bearer abc", "Bearer ***"},
		{"Proxy-Authorization", "abc def", "***"},
		{"X-CSRF-Token", "abc", "***"},
		{"Referer", "http://a.test/?password=abc", "http://a.test/?password=***"},
		{"Accept", "*/*", "*/*"},
	} {
		if got := Header(c[0], c[1]); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
}

// checkHidden sends a password the ways that pages do, and looks for its end in what is left.
func checkHidden(t *testing.T, start string) {
	t.Helper()
	const end = "zq9zq9"
	object, _ := json.Marshal(map[string]string{"password": start + end})
	nested, _ := json.Marshal(map[string]string{"body": string(object)})
	for _, sent := range []string{string(object), string(nested), url.Values{"password": {start + end}}.Encode()} {
		if got := Text(sent); strings.Contains(got, end) {
			t.Fatalf("Text(%q) = %q", sent, got)
		}
	}
}

func TestAnyPasswordIsHidden(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", `"`, `\`, "'", "&", " ", "\n", "é", "#", "=", ">", "}"}
	for range 500 {
		var password strings.Builder
		for range random.IntN(6) {
			password.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkHidden(t, password.String())
	}
}

func FuzzText(f *testing.F) {
	f.Add(`a"\`)
	f.Fuzz(checkHidden)
}
