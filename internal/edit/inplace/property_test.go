package inplace

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/sccfit/sccfit/internal/source/document"
)

// author writes random YAML in every style that people use.
type author struct {
	t                 *rapid.T
	anchors, mappings []string
	serial            int
}

func (a *author) pick(choices ...string) string { return rapid.SampledFrom(choices).Draw(a.t, "pick") }
func (a *author) number(most int) int           { return rapid.IntRange(0, most).Draw(a.t, "number") }
func (a *author) comment() string               { return a.pick("", "", " # c") }

func (a *author) keys() []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c", "name", "é"}), 1, 4, rapid.ID).Draw(a.t, "keys")
}

func (a *author) scalar() string {
	return a.pick("1", "0644", "yes", "~", "x", "two words", `"q \" #"`, `'it''s, ]'`, `""`)
}

func (a *author) flow(depth int, indent string) string {
	kind := a.number(3)
	if depth == 0 || kind == 0 {
		return a.scalar()
	} else if kind == 1 && len(a.anchors) > 0 {
		return "*" + a.pick(a.anchors...)
	}
	gap, brackets := a.pick("", " ", "\n"+indent+" ", " # c\n"+indent+" "), a.pick("[]", "{}")
	var parts []string
	for _, key := range a.keys()[1:] {
		if key += ": "; brackets == "[]" {
			key = ""
		}
		parts = append(parts, gap+key+a.flow(depth-1, indent+" "))
	}
	if len(parts) > 0 && a.number(3) == 0 {
		parts = append(parts, "")
	}
	return brackets[:1] + strings.Join(parts, ",") + gap + brackets[1:]
}

// value returns all that follows a colon or dash.
func (a *author) value(depth int, indent string, inList bool) string {
	kind := a.number(6)
	switch {
	case kind == 0:
		return " " + a.pick("|", "|-", ">", "|+") + "\n" + indent + "  k: v\n" + indent + "  # text\n" + a.pick("", "\n")
	case kind == 1:
		return a.comment() + "\n"
	case kind == 2 || depth == 0:
		return " " + a.flow(2, indent+" ") + a.comment() + "\n"
	case kind == 3 && inList:
		return " " + a.mapping(depth-1, indent+"  ")[len(indent)+2:]
	}
	a.serial++
	anchor, inner := a.pick("", fmt.Sprint("x", a.serial)), indent+a.pick("  ", "    ")
	var text string
	if kind > 4 {
		text = a.mapping(depth-1, inner)
	} else {
		if !inList {
			inner = a.pick(indent, inner)
		}
		for range 1 + a.number(2) {
			text += inner + "-" + a.value(depth-1, inner, true)
		}
	}
	if anchor == "" {
		return a.comment() + "\n" + text
	}
	if a.anchors = append(a.anchors, anchor); kind > 4 {
		a.mappings = append(a.mappings, anchor)
	}
	return " &" + anchor + a.comment() + "\n" + text
}

func (a *author) mapping(depth int, indent string) string {
	var text strings.Builder
	for i, key := range a.keys() {
		if i > 0 {
			text.WriteString(a.pick("", "", "\n", "# c\n"))
		}
		if len(a.mappings) > 0 && a.number(2) == 0 {
			alias := "*" + a.pick(a.mappings...)
			text.WriteString(indent + "<<: " + a.pick(alias, "["+alias+", *"+a.pick(a.mappings...)+"]") + "\n")
		}
		text.WriteString(indent + key + ":" + a.value(depth, indent, false))
	}
	return text.String()
}

// change makes one random change below the root.
func (a *author) change(root *document.Node) {
	var collections []*document.Node
	root.Walk(func(n *document.Node) {
		if !n.IsScalar() {
			collections = append(collections, n)
		}
	})
	at := collections[a.number(len(collections)-1)]
	value, _ := document.Parse(a.pick(`[7]`, `["on"]`, `["a: b\n"]`, `[{}]`, `[{"name": "n", "l": [1, [2], {"m": "8080"}]}]`))
	switch value = value.All()[0]; {
	case a.number(1) == 0 && len(at.Children) > 0:
		at.Delete(at.All()[a.number(len(at.Children)-1)])
	case at.Kind == document.List:
		at.Append(value)
	default:
		at.Set(value, a.pick("a", "b", "new"))
	}
}

var bareNewline = regexp.MustCompile(`[^\r]\n`)

// The judge is the library that kubectl reads YAML with.
func TestRewriteGivesTheWantedData(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := &author{t: t}
		text := "first: 1 # stays\n" + a.mapping(3, "")
		want, err := document.Parse(text)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		expectData(t, text, want)
		if a.number(3) == 0 {
			text = style{json: true, step: a.pick("", "\t", "  ")}.flow(want, "")
		}
		crlf := a.number(3) == 0 && strings.Contains(text, "\n")
		if crlf {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		for range 1 + a.number(3) {
			a.change(want)
		}
		want.Set(&document.Node{Kind: document.Number, Value: "1"}, "first")
		edited, err := Rewrite(document.Split(text)[0], want)
		if err != nil {
			t.Fatalf("%v\n%s\nwant %s", err, text, want.JSON())
		}
		expectData(t, edited, want)
		if crlf && bareNewline.MatchString(edited) || strings.Contains(text, "# stays") != strings.Contains(edited, "# stays") {
			t.Fatalf("line ends or a comment changed:\n%q\n%q", text, edited)
		}
	})
}

func expectData(t *rapid.T, text string, want *document.Node) {
	var got, wanted map[string]any
	if err := yaml.Unmarshal([]byte(text), &got); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if err := json.Unmarshal(want.JSON(), &wanted); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Fatalf("%s\n(-want +got):\n%s", text, diff)
	}
}
