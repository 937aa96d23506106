package document

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

var splits = map[string][]string{
	"a: 1\n--- # two\nb: |\n  ---\n---x\n": {"a: 1\n", "--- # two\nb: |\n  ---\n---x\n"},
	"a: 1\r\n...\r\nb: 2":                  {"a: 1\r\n...\r\n", "b: 2"},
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
