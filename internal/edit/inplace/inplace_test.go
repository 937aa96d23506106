package inplace

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sccfit/sccfit/internal/source/document"
)

// In each example, the data of after is what Rewrite is asked for, and its text is what must come out.
var examples = []struct{ name, before, after string }{
	{"a value", "a: 1  # why\nb: 2\n", "a: 3  # why\nb: 2\n"},
	{"quotes", "a: 'x'\nb: \"x\"\nc: x\nd: x\n", "a: 'it''s'\nb: \"z\"\nc: z\nd: \"no\"\n"},
	{"a member goes with its comment", "# top\na:\n  # about b,\n  # at length\n  b: 1 # b\n\n  # about c\n  c: 2 # c\n", "# top\na:\n\n  # about c\n  c: 2 # c\n"},
	{"an item goes with its comment", "a:\n- name: x\n# about y\n- name: y\n- name: z\n", "a:\n- name: x\n- name: z\n"},
	{"a comment that stands apart stays", "a:\n  # all\n\n  b: 1\n  c: 2\n", "a:\n  # all\n\n  c: 2\n"},
	{"a key that is commented out stays", "a:\n  # old: 0\n  # Why b.\n  b: 1\n  c: 2\n", "a:\n  # old: 0\n  c: 2\n"},
	{"the heading of a file stays", "# top\na: 1\nb: 2\n", "# top\nb: 2\n"},
	{"a comment in a script stays", "a: |\n  x\n  # y\nb: 1\n", "a: |\n  x\n  # y\n"},
	{"a new script is a block", "a: 1\n", "a: 1\nb:\n- |\n  x\n  y\n"},
	{"a new script leaves a comment out", "a: 1\n    # c\n", "a: 1\nb: \"x\\ny\\n\"\n    # c\n"},
	{"JSON with CR alone", "{\r \"a\": 1,\r \"b\": 2\r}", "{\r \"b\": 2,\r \"c\": 3\r}"},
	{"JSON with a stray CR", "{\"a\":\r1,\n\"b\":2}", "{\"a\":\r1,\n\"b\":3}"},
	{"a mapping is emptied", "a: # why\n  b: 1\nc: 2\n", "a: {} # why\nc: 2\n"},
	{"an empty mapping is filled", "a: {} # why\nc:\nd: 1\n", "a: # why\n  b: 1\nc:\n  e: 2\nd: 1\n"},
	{"indentation is copied", "a:\n    b:\n      - x\n", "a:\n    b:\n      - x\n    c:\n        d:\n          - e: 1\n            f: 2\n"},
	{"the first member of an item", "- a: 1\n  b: 2\n- a: 1\n  # b\n  b: 2\n", "- b: 2\n-\n  # b\n  b: 2\n"},
	{"items go by name", "- name: a\n- name: b # b\n", "- name: b # b\n- name: c\n"},
	{"after a block scalar", "a:\n  b: |+\n    x: 1\n    # y\n\nc: 1\n", "a:\n  b: |+\n    x: 1\n    # y\n\n  d: 1\nc: 1\n"},
	{"in a block scalar", "a: | # c\n   FROM x\n\n   USER x\nb: 1\n", "a: | # c\n   FROM x\n\n   RUN y\n   USER 1\nb: 1\n"},
	{"after a folded plain scalar", "a: one\n  two é\n", "a: one\n  two é\nb: 1\n"},
	{"accents before a value", "é: {ü: 1, b: 2}\n", "é: {ü: 1, b: 3}\n"},
	{"CRLF", "a:\r\n  b: 1\r\n  c: 2\r\n", "a:\r\n  c: 2\r\n  d:\r\n  - 1\r\n"},
	{"no final newline", "a: |\n  x", "a: |\n  x\nb: 1"},
	{"only comments", "# values\n", "# values\na: 1\n"},
	{"flow", "a: { b: 1, c: 2, d: 3 }\ne: [1]\n", "a: { c: 2, f: {g: x} }\ne: [1, 2]\n"},
	{"flow over lines", "a: [\n  1, # one\n]\n", "a: [\n  1, # one\n  2,\n]\n"},
	{"an alias does not leak back", "a: &x {u: 1}\nb: *x\n", "a: &x {u: 1}\nb:\n  u: 2\n"},
	{"an anchor does not leak on", "a: &x\n  u: 1\nb: *x\n", "a: &x\n  u: 2\nb:\n  u: 1\n"},
	{"an alias that still fits stays", "a: &x\n  u: 1\n  v: 1\nb: *x\n", "a: &x\n  v: 1\nb: *x\n"},
	{"an anchor goes", "a: &x 1\nb: *x\n", "b: 1\n"},
	{"a merge is overridden", "a: &x {u: 1}\nb:\n  <<: *x\n", "a: &x {u: 1}\nb:\n  <<: *x\n  u: 2\n"},
	{"a merged member goes", "a: &x {u: 1, v: 2}\nb:\n  <<: *x\n  u: 3\n  w: 4\n", "a: &x {u: 1, v: 2}\nb:\n  w: 4\n  v: 2\n"},
	{"every copy of a duplicate goes", "a: 1\nb: 1\na: 2\n", "b: 1\n"},
	{"JSON", "{\n\t\"a\": {},\n\t\"b\": \"\\ud83d\\ude00\",\n\t\"c\": 1\n}", "{\n\t\"a\": {\n\t\t\"d\": [\n\t\t\t\"<\"\n\t\t]\n\t},\n\t\"b\": \"\\ud83d\\ude00\"\n}"},
	{"JSON gains a member", "{\r\n  \"a\": 1\r\n}", "{\r\n  \"a\": 1,\r\n  \"b\": 2\r\n}"},
	{"compact JSON", `{"a":1,"b":[2]}`, `{"b":[2,{"c":"d"}]}`},
}

func TestRewrite(t *testing.T) {
	for _, example := range examples {
		t.Run(example.name, func(t *testing.T) {
			want, err := document.Parse(example.after)
			if err != nil {
				t.Fatal(err)
			}
			got, err := Rewrite(document.Split(example.before)[0], want)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(example.after, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// FuzzRewrite checks that any document is either rewritten correctly or refused.
func FuzzRewrite(f *testing.F) {
	for _, example := range examples {
		f.Add(example.before, example.after)
	}
	f.Add("? a\n: [b: 1, {c}]\n", "a: [{b: 2}, {c: 1}]\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		want, _ := document.Parse(after)
		documents := document.Split(before)
		if want == nil || len(documents) == 0 || len(before) > 1<<12 {
			return
		}
		edited, err := Rewrite(documents[0], want)
		if _, invalid := errors.AsType[*document.Error](err); invalid || errors.Is(err, ErrUnproven) {
			return
		}
		documents[0].Text = edited
		if got, _ := documents[0].Parse(); err != nil || !got.Equal(want) {
			t.Errorf("got %q, %v", strings.TrimSpace(edited), err)
		}
	})
}
