package document

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

var splits = map[string][]string{
	"a: 1\n--- # two\nb: |\n  ---\n---x\n": {"a: 1\n", "--- # two\nb: |\n  ---\n---x\n"},
	"a: 1\r\n...\r\nb: 2":                  {"a: 1\r\n...\r\n", "b: 2"},
	"# a\ra: 1\r---\rb: 2\r":               {"# a\ra: 1\r", "---\rb: 2\r"},
	"{\"a\": 1}\n{\"b\": 2}\n":             {`{"a": 1}`, "\n{\"b\": 2}"},
	"{\"a\": 1}\n{\"b\":":                  {`{"a": 1}`, "\n{\"b\":"},
	"{\"a\": 1}\n---\n{b: 2}\n":            {"{\"a\": 1}\n", "---\n{b: 2}\n"},
}

func TestSplit(t *testing.T) {
	for text, want := range splits {
		var got []string
		for _, document := range Split(text) {
			got = append(got, document.Text)
		}
		if !cmp.Equal(want, got) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestLinesEndAsInYAML(t *testing.T) {
	for _, text := range []string{"# a\nb: 1\n---\nc: |\n  d\ne: 1\n", "{\"b\": 1}\n\n{\n\"c\": \"d\\n\",\n\n\"e\": 1}"} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			root, err := Split(strings.ReplaceAll(text, "\n", end))[1].Parse()
			if err != nil || root.Text("c") != "d\n" || root.Get("e").Line != 6 {
				t.Errorf("%q with %q gives %+v, %v", text, end, root, err)
			}
		}
	}
}

func TestAnErrorGivesThePlaceAndTheCauseButNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: Hush":                          "not tabs",
		"a:\u00a0Hush\nb: 1":                     "no-break space",
		"```yaml\na: 1":                          "Markdown",
		"a: 1\nb: *Hush":                         "line 2: invalid YAML: a value that starts with *",
		"a: 1\nb: Hush\xe9":                      "line 2: invalid YAML: it is not UTF-8",
		"a\x00:\x00 \x001\x00":                   "UTF-16 with no byte order mark",
		"{\"a\":\n Hush \"b\": ]":                "line 2: invalid JSON: invalid character looking",
		"a: [" + strings.Repeat("1,", 3e6) + "]": "line 1: it holds more values",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Hush") {
			t.Errorf("%.20q gives %v, want %q", text, err, want)
		}
	}
}

func TestWhatFollowsTheLastDocumentThatFitsIsAnError(t *testing.T) {
	for _, each := range []string{"---\na\n", "{}\n"} {
		documents := Split(strings.Repeat(each, maxDocuments+2))
		_, err := documents[len(documents)-1].Parse()
		if beyond, ok := errors.AsType[*Error](err); !ok || !beyond.Limit {
			t.Errorf("%q: %v", each, err)
		}
	}
}

func TestWithoutValuesKeepsWhatSaysWhere(t *testing.T) {
	const values = "name: shop-web\nlevel: error\nlicence: Hush-1\ndata: {a: hush}\npath: base/a.yaml\n"
	got := WithoutValues("error at base/a.yaml:3: licence of shop-web is Hush-1,\n not hush, in `x` or Hush-2", values, "A=Hush-2\n")
	if want := "error at base/a.yaml:3: licence of shop-web is ***, not ***, in [...] or ***"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzParse checks that no text is lost between documents, and that JSON is read as encoding/json reads it.
func FuzzParse(f *testing.F) {
	for text := range splits {
		f.Add(text)
	}
	f.Add(`{"a": [1.5e3, true, null, "\ud83d\ude42\"\\"], "a": {}, "": "\u0000"}`)
	f.Add("a: &a {b: !!binary aGk=}\nc: {<<: [*a], d: .inf}\n")
	f.Fuzz(func(t *testing.T, text string) {
		offset := 0
		for _, document := range Split(text) {
			if document.Offset != offset {
				t.Fatalf("a document starts at %d, after one that ends at %d", document.Offset, offset)
			}
			offset += len(document.Text)
			root, err := document.Parse()
			if err != nil {
				continue
			}
			var want, got any
			if !json.Valid(root.JSON()) {
				t.Fatalf("%q is not JSON", root.JSON())
			}
			if document.JSON && utf8.ValidString(text) && json.Unmarshal([]byte(document.Text), &want) == nil &&
				(json.Unmarshal(root.JSON(), &got) != nil || !cmp.Equal(want, got)) {
				t.Fatalf("got %s", root.JSON())
			}
		}
	})
}
