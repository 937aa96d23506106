package traffic

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func spell(step Step) string {
	return fmt.Sprintf("%s %s %s %q", step.Method, step.URL, step.Header.Get("Content-Type"), step.Body)
}

func TestRequest(t *testing.T) {
	for text, want := range map[string]string{
		"/healthz":                      `GET http://localhost/healthz  ""`,
		"get :9090/metrics":             `GET http://localhost:9090/metrics  ""`,
		"PUT /notes/1 two words":        `PUT http://localhost/notes/1 text/plain "two words"`,
		`POST /orders {"count": 2}`:     `POST http://localhost/orders application/json "{\"count\": 2}"`,
		"GET https://shop.example":      `GET https://shop.example/  ""`,
		"GET localhost:3000/a HTTP/1.1": `GET http://localhost:3000/a  ""`,
	} {
		if step, err := Request(text); err != nil || spell(step) != want {
			t.Errorf("%s: got %+v, %v; want %s", text, step, err, want)
		}
	}
	for _, text := range []string{"", "POST", "POST orders", "GET ftp://host/a", "GET :port/a"} {
		if step, err := Request(text); err == nil {
			t.Errorf("%q is taken for %s", text, spell(step))
		}
	}
}

func TestAStepsNameHoldsNoSecret(t *testing.T) {
	request, _ := Request("GET http://ann:hunter22@host/a?token=abc") // it is sound
	command, _ := Exec("PGPASSWORD=hunter22 psql")                    // the same
	if got := request.String() + ", " + command.String(); got != "GET /a, PGPASSWORD=*** psql" {
		t.Errorf("got %s", got)
	}
}

func read(t *testing.T, text string) ([]Step, error) {
	dir := t.TempDir()
	for name, content := range map[string]string{"smoke.http": text, "logo.png": "\x89PNG\r\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return ReadFile(filepath.Join(dir, "smoke.http"))
}

func TestReadFile(t *testing.T) {
	t.Setenv("SHOP_USER", "ann")
	const text = `# Smoke tests
@base = http://localhost:3000
@orders = {{base}}/orders

### List them
// @name list
GET {{orders}}
    ?page=1
    &user={{$processEnv SHOP_USER}} HTTP/1.1

###
POST {{fromAnEnvironmentFile}}/orders
# Accept: text/html
Content-Type: application/json

{
  "count": 2
}

> {% client.test("ok", function () {}) %}

###
PUT /logo
Content-Type: multipart/form-data; boundary=b

--b
Content-Disposition: form-data; name="f"

< ./logo.png
--b--
###
POST /login
Content-Type: application/x-www-form-urlencoded

name=ann
&word=x
###
`
	want := []string{
		`GET http://localhost:3000/orders?page=1&user=ann  ""`,
		`POST http://localhost/orders application/json "{\n  \"count\": 2\n}"`,
		`PUT http://localhost/logo multipart/form-data; boundary=b "--b\r\nContent-Disposition: form-data; name=\"f\"\r\n\r\n\x89PNG\r\n\r\n--b--\r\n"`,
		`POST http://localhost/login application/x-www-form-urlencoded "name=ann&word=x"`,
	}
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		steps, err := read(t, saved)
		var got []string
		for _, step := range steps {
			got = append(got, spell(step))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v:\n%s", err, strings.Join(got, "\n"))
		}
	}
}

func TestMistakesInAFileAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                           "has no request",
		"GET /a\nGET /b\n":                      ":2: this is not a header",
		"GET /a\nAuthorization: {{token}}\n":    ":2: {{token}} has no value",
		"@a = {{a}}\nGET /{{a}}\n":              ":2: {{a}} is defined by way of itself",
		"POST /a\n\n< missing.bin\n":            ":3: ",
		"< {% request.set() %}\nGET /a\n":       ":1: a script before a request",
		"GET /a\n###\n{\"not\": \"a request\"}": ":3: ",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
